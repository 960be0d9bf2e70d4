import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { ExecutionDetail, getExecutionDetail } from "../../../shared/evidence/detail.ts";
import { AuditEvent, listAudit } from "../../../shared/store/audit.ts";
import { IdParam, newRouter, pageSize, replies } from "../router.ts";
import { bundleRoutes } from "./bundles.ts";
import { diagnosisRoutes } from "./diagnoses.ts";
import { exportRoutes } from "./exports.ts";

const ExtractedItems = z.object({
  execution_id: z.int(),
  article_id: z.int(),
  article_title: z.string(),
  article_url: z.string().nullable(),
  commandlines: z.array(z.unknown()).describe("The items of any extractor, as the model wrote them."),
  count: z.int().nullable().describe("Null when the execution gave no list, which is not a count of zero."),
  subagent_eval: z.string(),
  result_type: z.string(),
  status: z.string(),
  warnings: z.array(z.string()),
  context_length_exceeded: z.boolean(),
});

export const evidenceRoutes = newRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/executions/{id}",
      summary: "Get an execution: its result, its case, what was sent and what came back",
      request: { params: IdParam },
      responses: replies(ExecutionDetail),
    }),
    async (c) => c.json(await getExecutionDetail(c.var.services, c.req.valid("param").id), 200),
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/execution/{id}/commandlines",
      summary: "List the items that an execution extracted",
      request: { params: IdParam },
      responses: replies(ExtractedItems),
    }),
    async (c) => {
      const { result, parsed_items } = await getExecutionDetail(c.var.services, c.req.valid("param").id);
      const { execution_id, article_id, title, url, dataset, status, warnings, context_length_exceeded } = result;
      const article = { article_id, article_title: title, article_url: url };
      const items = { commandlines: parsed_items ?? [], count: parsed_items?.length ?? null };
      const names = { subagent_eval: dataset, result_type: dataset };
      return c.json({ execution_id, ...article, ...items, ...names, status, warnings, context_length_exceeded }, 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/audit",
      summary: "List audit events, newest first",
      request: {
        query: z.object({
          before: z.string().min(1).max(100).optional().describe("The last page's next_before."),
          limit: pageSize(100, 500),
        }),
      },
      responses: replies(z.object({ events: z.array(AuditEvent), next_before: z.string().nullable() })),
    }),
    async (c) => {
      const { before, limit } = c.req.valid("query");
      const found = await listAudit(c.var.services, { before, limit: limit + 1 });
      const events = found.slice(0, limit);
      return c.json({ events, next_before: found.length > limit ? (events.at(-1)?.id ?? null) : null }, 200);
    },
  )
  .route("/", bundleRoutes)
  .route("/", exportRoutes)
  .route("/", diagnosisRoutes);
