import { createRoute } from "@hono/zod-openapi";
import type { Context } from "hono";
import { z } from "zod";
import { datasetOfRun, loadEntry } from "../../../shared/catalog/lookup.ts";
import { requireEntry } from "../../../shared/datasets/names.ts";
import { parseInput } from "../../../shared/errors.ts";
import { cancelRunAndGate } from "../../../shared/gates/cancel.ts";
import { ResultView, viewOfResult } from "../../../shared/history/result-view.ts";
import { resultsOfRun } from "../../../shared/history/run-results.ts";
import { resumeRun } from "../../../shared/runs/control.ts";
import { launch } from "../../../shared/runs/launch.ts";
import { IdempotencyKey, LaunchRequest, MaxCost } from "../../../shared/runs/launch-request.ts";
import { describePlan, LaunchPlan, planLaunch } from "../../../shared/runs/plan.ts";
import { type Run, RunView, viewOfRun } from "../../../shared/runs/run.ts";
import { Aggregate, aggregateResults } from "../../../shared/scoring/aggregate.ts";
import { getCatalog } from "../../../shared/store/catalog.ts";
import { getRun, listRuns } from "../../../shared/store/runs.ts";
import { type ApiEnv, Flag, Id, IdParam, jsonBody, newRouter, pageSize, replies } from "../router.ts";

/** The idempotency key may be in the body, or in the usual header. */
export function launchFromHttp(c: Context<ApiEnv>, request: LaunchRequest): Promise<Run[]> {
  const header = parseInput(IdempotencyKey.optional(), c.req.header("Idempotency-Key"), "Idempotency-Key");
  const keyed = { ...request, idempotency_key: request.idempotency_key ?? header };
  return launch(c.var.services, keyed, { caller: c.var.caller.id, initiatedBy: "service:api" });
}

export const runRoutes = newRouter()
  .openapi(
    createRoute({
      method: "post",
      path: "/plan",
      summary: "Show what a launch would do and cost, writing nothing",
      request: { body: jsonBody(LaunchRequest) },
      responses: replies(LaunchPlan),
    }),
    async (c) => c.json(describePlan(await planLaunch(c.var.services, c.req.valid("json"))), 200),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/runs",
      summary: "Launch one run for each dataset",
      request: { body: jsonBody(LaunchRequest) },
      responses: replies(z.object({ runs: z.array(RunView) })),
    }),
    async (c) => c.json({ runs: (await launchFromHttp(c, c.req.valid("json"))).map(viewOfRun) }, 200),
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/runs",
      summary: "List runs, newest first",
      request: {
        query: z.object({
          dataset: z.string().optional(),
          config_version: Id.optional().describe("Read only with dataset."),
          before: Id.optional(),
          limit: pageSize(20, 100),
        }),
      },
      responses: replies(z.object({ runs: z.array(RunView), next_before: z.int().nullable() })),
    }),
    async (c) => {
      const { dataset, config_version, before, limit } = c.req.valid("query");
      const { services } = c.var;
      const index = dataset
        ? { dataset: requireEntry(await getCatalog(services), dataset).name, config_version }
        : "all";
      const runs = (await listRuns(services, index, { before, limit })).map(viewOfRun);
      return c.json({ runs, next_before: runs[limit - 1]?.id ?? null }, 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/runs/{id}",
      summary: "Get a run and its progress",
      request: { params: IdParam },
      responses: replies(RunView),
    }),
    async (c) => c.json(viewOfRun(await getRun(c.var.services, c.req.valid("param").id)), 200),
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/runs/{id}/results",
      summary: "Get a run's figures, and a page of its results in order",
      request: {
        params: IdParam,
        query: z.object({
          after: Id.optional(),
          limit: pageSize(500, 1000),
          as_launched: Flag.describe(
            "Against the cases and labels of the launch, as a gate reads them, in place of today's.",
          ),
        }),
      },
      responses: replies(
        z.object({
          run: RunView,
          aggregate: Aggregate.extend({ eval_set_total: z.int() }).nullable().describe("On the first page only."),
          results: z.array(ResultView),
          next_after: z.int().nullable(),
        }),
      ),
    }),
    async (c) => {
      const { after, limit, as_launched } = c.req.valid("query");
      const run = await getRun(c.var.services, c.req.valid("param").id);
      const current = await (as_launched
        ? loadEntry(c.var.services, { key: run.dataset_key })
        : datasetOfRun(c.var.services, run));
      const all = await resultsOfRun(c.var.services, run, current);
      const rest = all.filter(({ execution_id }) => execution_id > (after ?? 0));
      const results = rest.slice(0, limit).map((result) => viewOfResult(current.dataset, result));
      const eval_set_total = current.dataset.cases.length;
      const aggregate = after ? null : { ...aggregateResults(all, eval_set_total), eval_set_total };
      const next_after = rest.length > limit ? (results.at(-1)?.execution_id ?? null) : null;
      return c.json({ run: viewOfRun(run), aggregate, results, next_after }, 200);
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/runs/{id}/cancel",
      summary: "Stop a run's remaining calls",
      request: { params: IdParam },
      responses: replies(RunView),
    }),
    async (c) =>
      c.json(viewOfRun(await cancelRunAndGate(c.var.services, c.req.valid("param").id, c.var.caller.id)), 200),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/runs/{id}/resume",
      summary: "Run what never ran, and what failed on infrastructure",
      request: {
        params: IdParam,
        body: { ...jsonBody(z.strictObject({ max_cost_usd: MaxCost.optional() })), required: false },
      },
      responses: replies(z.object({ run: RunView, resumed: z.int() })),
    }),
    async (c) => {
      const options = { caller: c.var.caller.id, maxCostUsd: c.req.valid("json").max_cost_usd };
      const { run, resumed } = await resumeRun(c.var.services, c.req.valid("param").id, options);
      return c.json({ run: viewOfRun(run), resumed }, 200);
    },
  );
