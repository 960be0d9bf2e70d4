import { createRoute } from "@hono/zod-openapi";
import { Trace } from "../../../shared/traces/trace.ts";
import { IdParam, newRouter, replies } from "../router.ts";

export const traceRoutes = newRouter().openapi(
  createRoute({
    method: "get",
    path: "/executions/{id}/trace",
    summary: "An execution's spans, and the patterns in them that may explain its result",
    request: { params: IdParam },
    responses: replies(Trace),
  }),
  async (c) => {
    const { getTrace } = await import("../../../shared/traces/load.ts");
    return c.json(await getTrace(c.var.services, c.req.valid("param").id), 200);
  },
);
