import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { datasetOfRun } from "../../../shared/catalog/lookup.ts";
import { requireEntry } from "../../../shared/datasets/names.ts";
import { NotFoundError } from "../../../shared/errors.ts";
import { Progress, progressOf } from "../../../shared/history/progress.ts";
import { Rescore, rescoreDataset } from "../../../shared/history/rescore.ts";
import { ResultView, viewOfResult } from "../../../shared/history/result-view.ts";
import { resultsOfRun } from "../../../shared/history/run-results.ts";
import { modelsOfVersion, VersionModels } from "../../../shared/history/version-models.ts";
import { getCatalog } from "../../../shared/store/catalog.ts";
import { listVersionModels } from "../../../shared/store/dataset-versions.ts";
import { getRunOfExecution } from "../../../shared/store/runs.ts";
import { getVersion } from "../../../shared/store/versions.ts";
import { Flag, Id, IdParam, newRouter, replies, SubagentQuery } from "../router.ts";

const MAX_VERSIONS = 200;

const VersionList = z
  .string("list versions, such as 1,2")
  .transform((text): (string | number)[] => text.split(",").filter(Boolean))
  .pipe(z.array(Id).max(MAX_VERSIONS, `ask for up to ${MAX_VERSIONS} at a time`));

const Status = Progress.extend({
  eval_record_id: z.int(),
  run_id: z.int(),
  subagent: z.string(),
  current_record: ResultView.nullable().describe("Null once the case has left the dataset."),
});

export const historyRoutes = newRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/subagent-eval-models",
      summary: "List the models that a dataset was run with, the latest first",
      request: { query: SubagentQuery },
      responses: replies(
        z.object({ subagent: z.string(), models: z.array(z.object({ name: z.string(), config_count: z.int() })) }),
      ),
    }),
    async (c) => {
      const { name: subagent } = requireEntry(await getCatalog(c.var.services), c.req.valid("query").subagent);
      const byModel = Map.groupBy(await listVersionModels(c.var.services, subagent), ({ model }) => model);
      const models = [...byModel].map(([name, versions]) => ({ name, config_count: versions.length }));
      return c.json({ subagent, models }, 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/config-versions-models",
      summary: "Get the models of some config versions; an unknown version is left out",
      request: { query: z.object({ config_versions: VersionList }) },
      responses: replies(z.object({ models_by_version: z.record(z.string(), VersionModels) })),
    }),
    async (c) => {
      const entries = c.req.valid("query").config_versions.map(async (version) => {
        try {
          return [[version, modelsOfVersion(await getVersion(c.var.services, version))] as const];
        } catch (error) {
          if (error instanceof NotFoundError) return [];
          throw error;
        }
      });
      return c.json({ models_by_version: Object.fromEntries((await Promise.all(entries)).flat()) }, 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/subagent-eval-status/{id}",
      summary: "Get an execution's result, and the progress of its run",
      request: { params: IdParam },
      responses: replies(Status),
    }),
    async (c) => {
      const { id } = c.req.valid("param");
      const run = await getRunOfExecution(c.var.services, id);
      const current = await datasetOfRun(c.var.services, run);
      const results = await resultsOfRun(c.var.services, run, current);
      const result = results.find(({ execution_id }) => execution_id === id);
      const current_record = result ? viewOfResult(current.dataset, result) : null;
      return c.json(
        { eval_record_id: id, run_id: run.id, subagent: run.dataset, ...progressOf(results), current_record },
        200,
      );
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/subagent-eval-rescore",
      summary: "Score a dataset's stored output against today's labels, with no model call",
      request: { query: SubagentQuery.extend({ apply: Flag }) },
      responses: replies(Rescore.extend({ success: z.literal(true) })),
    }),
    async (c) => {
      const { subagent, apply } = c.req.valid("query");
      return c.json({ success: true as const, ...(await rescoreDataset(c.var.services, subagent, apply)) }, 200);
    },
  );
