import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { captureBaseline } from "../../../shared/baselines/capture.ts";
import { PackedBaseline, packBaseline, unpackBaseline } from "../../../shared/baselines/file.ts";
import { importBaseline } from "../../../shared/baselines/import.ts";
import { BaselineSummary, findBaselineSide, summariseBaseline } from "../../../shared/baselines/results.ts";
import { getCurrentDataset, loadEntry } from "../../../shared/catalog/lookup.ts";
import { ResultView, viewOfResult } from "../../../shared/history/result-view.ts";
import { ExperimentName } from "../../../shared/runs/launch-request.ts";
import { getImportedBaseline } from "../../../shared/store/baselines.ts";
import { getCatalog } from "../../../shared/store/catalog.ts";
import { jsonBody, newRouter, pageSize, replies, requireRole, SubagentQuery } from "../router.ts";

const fault = z.string().nullable().describe("Why the local baseline file could not be imported.");

const ResultsQuery = SubagentQuery.extend({
  offset: z.coerce.number<string | number>().int().min(0).default(0).describe("The last page's next_offset."),
  limit: pageSize(500, 1000),
});

const BaselineResults = z.object({
  subagent: z.string(),
  eval_set_total: z.int(),
  baseline: BaselineSummary.nullable().describe("Null when the baseline lacks this dataset."),
  fault,
  results: z.array(ResultView).describe("No stored execution is behind them, so their ids and version are 0."),
  next_offset: z.int().nullable(),
});

const CaptureQuery = z.object({
  experiment: ExperimentName,
  dataset: z.string().optional().describe("By default, every dataset that the experiment ran."),
  git_commit: z.string().max(64).optional(),
});

export const baselineRoutes = newRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/baseline",
      summary: "Get the baseline's figures for each dataset, against today's labels",
      responses: replies(z.object({ datasets: z.array(BaselineSummary), fault })),
    }),
    async (c) => {
      const { services } = c.var;
      const [catalog, { parts, fault }] = await Promise.all([getCatalog(services), getImportedBaseline(services)]);
      const summaries = catalog.datasets.map(async (entry) => {
        const { dataset } = await loadEntry(services, entry);
        const side = await findBaselineSide(services, parts, dataset);
        return side ? [summariseBaseline(dataset, side)] : [];
      });
      return c.json({ datasets: (await Promise.all(summaries)).flat(), fault }, 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/baseline/results",
      summary: "Get the baseline's figures for one dataset, and a page of its results",
      request: { query: ResultsQuery },
      responses: replies(BaselineResults),
    }),
    async (c) => {
      const { subagent, offset, limit } = c.req.valid("query");
      const { services } = c.var;
      const { dataset } = await getCurrentDataset(services, subagent);
      const { parts, fault } = await getImportedBaseline(services);
      const side = await findBaselineSide(services, parts, dataset);
      const [results, end] = [side?.results ?? [], offset + limit];
      return c.json(
        {
          subagent: dataset.name,
          eval_set_total: dataset.cases.length,
          baseline: side && summariseBaseline(dataset, side),
          fault,
          results: results.slice(offset, end).map((result) => viewOfResult(dataset, result)),
          next_offset: end < results.length ? end : null,
        },
        200,
      );
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/baseline/capture",
      summary: "Make a baseline file from an experiment, storing nothing",
      request: { query: CaptureQuery },
      responses: replies(z.object({ baseline: PackedBaseline, warnings: z.array(z.string()) })),
    }),
    async (c) => {
      const { experiment, dataset, git_commit: gitCommit } = c.req.valid("query");
      const { baseline, warnings } = await captureBaseline(c.var.services, experiment, { gitCommit, dataset });
      return c.json({ baseline: packBaseline(baseline), warnings }, 200);
    },
  )
  .openapi(
    createRoute({
      method: "put",
      path: "/baseline",
      summary: "Import a baseline file in place of the last one",
      middleware: requireRole("admin"),
      request: { body: jsonBody(z.strictObject({ baseline: PackedBaseline })) },
      responses: replies(z.object({ changed: z.boolean(), datasets: z.array(z.string()) })),
    }),
    async (c) => {
      const baseline = unpackBaseline(c.req.valid("json").baseline);
      const changed = await importBaseline(c.var.services, baseline, c.var.caller.id);
      return c.json({ changed, datasets: Object.keys(baseline.datasets) }, 200);
    },
  );
