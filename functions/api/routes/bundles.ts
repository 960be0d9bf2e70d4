import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { getBundle } from "../../../shared/evidence/build.ts";
import { Bundle, bundleFileName } from "../../../shared/evidence/bundle.ts";
import { Flag, Id, IdParam, jsonBody, newRouter, replies } from "../router.ts";

const ExportRequest = z.object({
  agent_name: z.string().optional(),
  attempt: z.int().positive().nullish(),
  slim: z.boolean().default(false),
});

/** A dataset holds recursive JSON, which the OpenAPI generator cannot describe. */
const BundleBody = Bundle.extend({ dataset_snapshot: z.unknown() });

function attachment(bundle: Bundle): Record<string, string> {
  return { "Content-Disposition": `attachment; filename="${bundleFileName(bundle)}"` };
}

export const bundleRoutes = newRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/executions/{id}/bundle",
      summary: "Download an execution's bundle",
      request: { params: IdParam, query: z.object({ slim: Flag, attempt: Id.optional() }) },
      responses: replies(BundleBody),
    }),
    async (c) => {
      const bundle = await getBundle(c.var.services, c.req.valid("param").id, c.req.valid("query"));
      return c.json(bundle, 200, attachment(bundle));
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/evals/{id}/export-bundle",
      summary: "Download an execution's bundle, checking that it is of the agent named",
      request: { params: IdParam, body: { ...jsonBody(ExportRequest), required: false } },
      responses: replies(BundleBody),
    }),
    async (c) => {
      const { agent_name, attempt, slim } = c.req.valid("json");
      const options = { agentName: agent_name, attempt: attempt ?? undefined, slim };
      const bundle = await getBundle(c.var.services, c.req.valid("param").id, options);
      return c.json(bundle, 200, attachment(bundle));
    },
  );
