import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { getCurrentDataset } from "../../../shared/catalog/lookup.ts";
import { unique } from "../../../shared/collections.ts";
import { NotFoundError } from "../../../shared/errors.ts";
import { pageOfResults } from "../../../shared/history/dataset-results.ts";
import { ResultView, viewOfResult } from "../../../shared/history/result-view.ts";
import { aggregateOfVersion, resultsOfVersion, VersionAggregate } from "../../../shared/history/version-results.ts";
import { listVersionModels } from "../../../shared/store/dataset-versions.ts";
import { getRun } from "../../../shared/store/runs.ts";
import { Flag, Id, newRouter, pageSize, replies, SubagentQuery } from "../router.ts";

const ResultsQuery = SubagentQuery.extend({
  eval_run_id: Id.optional(),
  config_version: Id.optional(),
  counts_only: Flag,
  before: Id.optional().describe("The last page's next_before."),
  limit: pageSize(500, 1000),
});

const ResultsPage = z.object({
  subagent: z.string(),
  total: z.int().describe("Of this page; with counts_only and eval_run_id, of the whole run. So are the counts."),
  counts: z.object({ completed: z.int(), pending: z.int(), failed: z.int(), skipped: z.int() }),
  results: z.array(ResultView),
  next_before: z.int().nullable(),
});

const AggregatesQuery = SubagentQuery.extend({
  config_version: Id.optional(),
  model: z.string().optional(),
  before: Id.optional().describe("The last page's next_before."),
  limit: pageSize(50, 100),
});

const AggregatesPage = z.object({
  subagent: z.string(),
  eval_set_total: z.int(),
  total_config_versions: z.int().describe("Over all pages."),
  aggregates: z.array(VersionAggregate),
  next_before: z.int().nullable(),
});

export const resultRoutes = newRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/subagent-eval-results",
      summary: "List a dataset's results, newest first",
      request: { query: ResultsQuery },
      responses: replies(ResultsPage),
    }),
    async (c) => {
      const { subagent, eval_run_id, config_version, counts_only, before, limit } = c.req.valid("query");
      const current = await getCurrentDataset(c.var.services, subagent);
      const { name } = current.dataset;
      const run = eval_run_id === undefined ? undefined : await getRun(c.var.services, eval_run_id);
      if (run && run.dataset !== name) throw new NotFoundError(`Run ${run.id} is of ${run.dataset}, not of ${name}`);

      const filter = { run, configVersion: config_version, before, limit: counts_only && run ? run.total : limit };
      const { results, nextBefore } = await pageOfResults(c.var.services, current, filter);
      const views = results.map((result) => viewOfResult(current.dataset, result));
      const counts = { completed: 0, pending: 0, failed: 0, skipped: 0 };
      for (const { status } of views) counts[status]++;
      return c.json(
        { subagent: name, total: views.length, counts, results: counts_only ? [] : views, next_before: nextBefore },
        200,
      );
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/subagent-eval-aggregate",
      summary: "Get a dataset's figures for each config version, newest first",
      request: { query: AggregatesQuery },
      responses: replies(AggregatesPage),
    }),
    async (c) => {
      const { subagent, config_version, model, before = Number.POSITIVE_INFINITY, limit } = c.req.valid("query");
      const { services } = c.var;
      const current = await getCurrentDataset(services, subagent);
      const versions = (await listVersionModels(services, current.dataset.name))
        .filter((each) => each.version === (config_version ?? each.version) && each.model === (model ?? each.model))
        .map(({ version }) => version);
      const rest = versions.filter((version) => version < before);
      const page = rest.slice(0, limit);
      return c.json(
        {
          subagent: current.dataset.name,
          eval_set_total: current.dataset.cases.length,
          total_config_versions: versions.length,
          aggregates: await Promise.all(page.map((version) => aggregateOfVersion(services, current, version))),
          next_before: rest.length > limit ? (page.at(-1) ?? null) : null,
        },
        200,
      );
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/subagent-eval-version-articles",
      summary: "List the cases that were run under a config version",
      request: { query: SubagentQuery.extend({ config_version: Id }) },
      responses: replies(z.object({ config_version: z.int(), urls: z.array(z.string()), count: z.int() })),
    }),
    async (c) => {
      const { subagent, config_version } = c.req.valid("query");
      const current = await getCurrentDataset(c.var.services, subagent);
      const { results } = await resultsOfVersion(c.var.services, current, config_version);
      const urls = unique(results.map(({ case_id }) => case_id));
      return c.json({ config_version, urls, count: urls.length }, 200);
    },
  );
