import { createRoute } from "@hono/zod-openapi";
import type { MiddlewareHandler } from "hono";
import { z } from "zod";
import { addCase, CaseView, DatasetYaml, exportYaml, readCase, removeCase } from "../../../shared/catalog/cases.ts";
import { auditDataset, LabelAudit } from "../../../shared/catalog/label-audit.ts";
import { refuseOversized } from "../../../shared/config-files/source.ts";
import { AssistantCaseEntry } from "../../../shared/datasets/assistant-file.ts";
import { ArticleRecord, Patch } from "../../../shared/datasets/records.ts";
import { BadInputError } from "../../../shared/errors.ts";
import { describeLossyNumber, findLossyNumbers } from "../../../shared/lossless-json.ts";
import { type ApiEnv, Flag, jsonBody, newRouter, pageSize, replies, requireRole } from "../router.ts";

const params = z.object({ name: z.string() });
const CaseQuery = z.object({ id: z.string("name a case").describe("Its id, which for an article is its URL.") });
const Offset = z.coerce.number<string | number>("give a whole number").int().nonnegative().default(0);

/** Reads the body's text, since parsing has already rounded such a number when the validator sees it. */
const refuseLossyNumbers: MiddlewareHandler<ApiEnv> = async (c, next) => {
  const body = await c.req.text();
  try {
    refuseOversized(JSON.parse(body), "body");
  } catch (error) {
    // The validator reports malformed JSON.
    if (error instanceof SyntaxError) return next();
    throw error;
  }
  const [number] = findLossyNumbers(body);
  if (number) throw new BadInputError(describeLossyNumber(number));
  return next();
};

export const caseRoutes = newRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/datasets/{name}/case",
      summary: "Get one case, with its text and its labels or checks",
      request: { params, query: CaseQuery },
      responses: replies(CaseView),
    }),
    async (c) => c.json(await readCase(c.var.services, c.req.valid("param").name, c.req.valid("query").id), 200),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/datasets/{name}/case",
      summary: "Add a case to an assistant dataset",
      middleware: [requireRole("admin"), refuseLossyNumbers],
      request: { params, body: jsonBody(AssistantCaseEntry) },
      responses: replies(CaseView),
    }),
    async (c) =>
      c.json(await addCase(c.var.services, c.req.valid("param").name, c.req.valid("json"), c.var.caller.id), 200),
  )
  .openapi(
    createRoute({
      method: "delete",
      path: "/datasets/{name}/case",
      summary: "Remove a case that was added through the API; its history stays",
      middleware: [requireRole("admin")],
      request: { params, query: CaseQuery },
      responses: replies(z.object({ removed: z.string() })),
    }),
    async (c) => {
      const { id } = c.req.valid("query");
      await removeCase(c.var.services, c.req.valid("param").name, id, c.var.caller.id);
      return c.json({ removed: id }, 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/datasets/{name}/yaml",
      summary: "Export an assistant dataset as YAML, with the cases added through the API",
      request: { params, query: z.object({ only_added: Flag }) },
      responses: replies(DatasetYaml),
    }),
    async (c) =>
      c.json(await exportYaml(c.var.services, c.req.valid("param").name, c.req.valid("query").only_added), 200),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/datasets/{name}/article-patch",
      summary: "Get a git patch that adds an article to an extractor's dataset; nothing is stored",
      request: { params, body: jsonBody(ArticleRecord.required({ content: true })) },
      responses: replies(Patch),
    }),
    async (c) => {
      const { patchForArticle } = await import("../../../shared/catalog/patches.ts");
      return c.json(await patchForArticle(c.var.services, c.req.valid("param").name, c.req.valid("json")), 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/datasets/{name}/findings",
      summary: "Audit an extractor's labels against their articles and the latest versions' results",
      request: { params, query: z.object({ offset: Offset, limit: pageSize(1000, 2000) }) },
      responses: replies(LabelAudit.extend({ total: z.int(), next_offset: z.int().nullable() })),
    }),
    async (c) => {
      const { offset, limit } = c.req.valid("query");
      const { findings, ...audit } = await auditDataset(c.var.services, c.req.valid("param").name);
      const end = offset + limit;
      const next_offset = end < findings.length ? end : null;
      return c.json({ ...audit, findings: findings.slice(offset, end), total: findings.length, next_offset }, 200);
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/datasets/{name}/findings-patch",
      summary: "Get a git patch that takes the suggestions of these findings; nothing is stored",
      request: { params, body: jsonBody(z.strictObject({ ids: z.array(z.string()).min(1, "choose a finding") })) },
      responses: replies(Patch),
    }),
    async (c) => {
      const { patchForFindings } = await import("../../../shared/catalog/patches.ts");
      return c.json(await patchForFindings(c.var.services, c.req.valid("param").name, c.req.valid("json").ids), 200);
    },
  );
