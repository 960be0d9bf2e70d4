import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { getRemainingWork, listUnfinishedRuns, RemainingWork } from "../../../shared/runs/remaining-work.ts";
import { RunView, viewOfRun } from "../../../shared/runs/run.ts";
import { getRun } from "../../../shared/store/runs.ts";
import { IdParam, newRouter, replies } from "../router.ts";

export const remainingWorkRoutes = newRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/unfinished-runs",
      summary: "List every run that has not finished, a gate's confirmation runs included",
      responses: replies(z.object({ runs: z.array(RunView) })),
    }),
    async (c) => c.json({ runs: (await listUnfinishedRuns(c.var.services)).map(viewOfRun) }, 200),
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/runs/{id}/remaining-work",
      summary: "Get a run's undecided gate and its open provider batches",
      request: { params: IdParam },
      responses: replies(RemainingWork),
    }),
    async (c) => {
      const run = await getRun(c.var.services, c.req.valid("param").id);
      return c.json(await getRemainingWork(c.var.services, run), 200);
    },
  );
