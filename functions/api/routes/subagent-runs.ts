import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { articleIdOf } from "../../../shared/catalog/lookup.ts";
import { requireEntry } from "../../../shared/datasets/names.ts";
import { cancelRunAndGate } from "../../../shared/gates/cancel.ts";
import { sum } from "../../../shared/numbers.ts";
import { countCancelled, resumeRun } from "../../../shared/runs/control.ts";
import { LaunchRequest } from "../../../shared/runs/launch-request.ts";
import { listUnfinishedRuns } from "../../../shared/runs/remaining-work.ts";
import type { Run } from "../../../shared/runs/run.ts";
import { getCatalog } from "../../../shared/store/catalog.ts";
import { getSlots, listRuns } from "../../../shared/store/runs.ts";
import { jsonBody, newRouter, replies, SubagentQuery } from "../router.ts";
import { launchFromHttp } from "./runs.ts";

const { cases, throttle_seconds, replicates, idempotency_key } = LaunchRequest.shape;

const SubagentLaunch = z.object({
  subagent_name: z.string(),
  article_urls: cases,
  use_active_config: z.literal(true, "only the active config runs here; use POST /runs for another").default(true),
  concurrency_throttle_seconds: throttle_seconds,
  replicates,
  idempotency_key,
});

const SubagentLaunched = z.object({
  success: z.literal(true),
  subagent: z.string(),
  run_id: z.int(),
  config_version: z.int(),
  total_articles: z.int(),
  found_articles: z.int(),
  executions: z.array(
    z.object({ execution_id: z.int(), article_id: z.int(), url: z.string(), eval_record_id: z.int() }),
  ),
  message: z.string(),
});

const Acknowledged = z.object({ success: z.literal(true), subagent: z.string(), message: z.string() });

export const subagentRunRoutes = newRouter()
  .openapi(
    createRoute({
      method: "post",
      path: "/run-subagent-eval",
      summary: "Launch one dataset under the active config",
      request: { body: jsonBody(SubagentLaunch) },
      responses: replies(SubagentLaunched),
    }),
    async (c) => {
      const body = c.req.valid("json");
      const request = LaunchRequest.parse({
        datasets: [body.subagent_name],
        cases: body.article_urls,
        replicates: body.replicates,
        throttle_seconds: body.concurrency_throttle_seconds,
        idempotency_key: body.idempotency_key,
      });
      const [run] = (await launchFromHttp(c, request)) as [Run];
      const executions = (await getSlots(c.var.services, run)).map(({ case_id }, index) => ({
        execution_id: run.first_execution_id + index,
        eval_record_id: run.first_execution_id + index,
        article_id: articleIdOf(case_id),
        url: case_id,
      }));
      return c.json(
        {
          success: true as const,
          subagent: run.dataset,
          run_id: run.id,
          config_version: run.config_version,
          total_articles: run.total,
          found_articles: run.total,
          executions,
          message: `Launched run ${run.id}, of ${run.total} executions`,
        },
        200,
      );
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/subagent-eval-backfill",
      summary: "Resume a dataset's latest run, and recover any that are still going",
      request: { query: SubagentQuery },
      responses: replies(Acknowledged.extend({ updated_count: z.int(), failed_count: z.int() })),
    }),
    async (c) => {
      const { services, caller } = c.var;
      const { name } = requireEntry(await getCatalog(services), c.req.valid("query").subagent);
      const latest = (await listRuns(services, { dataset: name }, { limit: 1 })).filter(
        (run) => run.state === "finished",
      );
      const going = await listUnfinishedRuns(services, name);
      const runs = [...latest, ...going.filter((run) => !run.halt)];
      const outcomes = await Promise.all(runs.map((run) => resumeRun(services, run.id, { caller: caller.id })));
      const count = sum(outcomes.map(({ resumed }) => resumed));
      const message = `Queued ${count} executions again`;
      return c.json({ success: true as const, subagent: name, updated_count: count, failed_count: 0, message }, 200);
    },
  )
  .openapi(
    createRoute({
      method: "delete",
      path: "/subagent-eval-clear-pending",
      summary: "Cancel a dataset's unfinished runs",
      request: { query: SubagentQuery },
      responses: replies(Acknowledged.extend({ deleted_count: z.int() })),
    }),
    async (c) => {
      const { services, caller } = c.var;
      const { name } = requireEntry(await getCatalog(services), c.req.valid("query").subagent);
      const going = (await listUnfinishedRuns(services, name)).filter((run) => !run.halt);
      const cancelled = await Promise.all(going.map((run) => cancelRunAndGate(services, run.id, caller.id)));
      const count = sum(await Promise.all(cancelled.map((run) => countCancelled(services, run))));
      const message = `Cancelled ${count} executions; they stay as failures, which resume retries`;
      return c.json({ success: true as const, subagent: name, deleted_count: count, message }, 200);
    },
  );
