import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { Experiment, getExperiment } from "../../../shared/experiments/experiment.ts";
import { ExperimentName } from "../../../shared/runs/launch-request.ts";
import { ExperimentEntry, listExperiments } from "../../../shared/store/experiments.ts";
import { newRouter, pageSize, replies } from "../router.ts";

export const experimentRoutes = newRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/experiments",
      summary: "List experiments, the latest to be run first",
      request: {
        query: z.object({
          before: z.string().optional().describe("The last page's next_before."),
          limit: pageSize(50, 200),
        }),
      },
      responses: replies(z.object({ experiments: z.array(ExperimentEntry), next_before: z.string().nullable() })),
    }),
    async (c) => c.json(await listExperiments(c.var.services, c.req.valid("query")), 200),
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/experiment",
      summary: "Get an experiment's figures for each dataset and overall, with their changes from the baseline",
      // In the query, since a name is often a branch's and holds a slash.
      request: { query: z.object({ name: ExperimentName }) },
      responses: replies(Experiment),
    }),
    async (c) => c.json(await getExperiment(c.var.services, c.req.valid("query").name), 200),
  );
