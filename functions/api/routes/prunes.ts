import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { Departed, findDeparted } from "../../../shared/catalog/departed.ts";
import { requestPrune } from "../../../shared/catalog/prune.ts";
import { getPrune, Prune, PruneTargets } from "../../../shared/store/prunes.ts";
import { IdParam, jsonBody, newRouter, replies, requireRole } from "../router.ts";

export const pruneRoutes = newRouter()
  .openapi(
    createRoute({
      method: "post",
      path: "/prunes/plan",
      summary: "Show the history of cases that have left their dataset, deleting nothing",
      middleware: [requireRole("admin")],
      request: { body: jsonBody(z.strictObject({ datasets: z.array(z.string()).min(1).optional() })) },
      responses: replies(z.object({ datasets: z.array(Departed) })),
    }),
    async (c) => c.json({ datasets: await findDeparted(c.var.services, c.req.valid("json").datasets) }, 200),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/prunes",
      summary: "Delete the history of these cases, which must have left their dataset",
      middleware: [requireRole("admin")],
      request: { body: jsonBody(z.strictObject({ datasets: PruneTargets.min(1).max(1000) })) },
      responses: replies(Prune),
    }),
    async (c) => c.json(await requestPrune(c.var.services, c.req.valid("json").datasets, c.var.caller.id), 200),
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/prunes/{id}",
      summary: "See whether a prune has finished",
      request: { params: IdParam },
      responses: replies(Prune),
    }),
    async (c) => c.json(Prune.parse(await getPrune(c.var.services, c.req.valid("param").id)), 200),
  );
