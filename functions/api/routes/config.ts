import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import {
  activateVersion,
  createVersion,
  Drift,
  diffVersions,
  getDrift,
  NewVersion,
  pageOfVersions,
  VersionSummary,
  VersionView,
  viewOfVersion,
} from "../../../shared/catalog/versions.ts";
import { ConfigChange } from "../../../shared/verdicts/verdict.ts";
import { Id, IdParam, jsonBody, newRouter, pageSize, replies, requireRole } from "../router.ts";

export const configRoutes = newRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/config/versions",
      summary: "List config versions, newest first",
      request: { query: z.object({ before: Id.optional(), limit: pageSize(20, 100) }) },
      responses: replies(z.object({ versions: z.array(VersionSummary), next_before: z.int().nullable() })),
    }),
    async (c) => {
      const { before, limit } = c.req.valid("query");
      const found = await pageOfVersions(c.var.services, { before, limit: limit + 1 });
      const versions = found.slice(0, limit);
      return c.json({ versions, next_before: found.length > limit ? (versions.at(-1)?.version ?? null) : null }, 200);
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/config/versions",
      summary: "Save edited prompts or models as a version, without activating it",
      request: { body: jsonBody(NewVersion) },
      responses: replies(z.object({ version: z.int(), created: z.boolean() })),
    }),
    async (c) => c.json(await createVersion(c.var.services, c.req.valid("json"), c.var.caller.id), 200),
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/config/versions/{id}",
      summary: "Get a config version, with every agent's prompt",
      request: { params: IdParam },
      responses: replies(VersionView),
    }),
    async (c) => c.json(await viewOfVersion(c.var.services, c.req.valid("param").id), 200),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/config/versions/{id}/activate",
      summary: "Make a version the one that launches start from",
      middleware: [requireRole("admin")],
      request: { params: IdParam },
      responses: replies(Drift),
    }),
    async (c) => {
      await activateVersion(c.var.services, c.req.valid("param").id, c.var.caller.id);
      return c.json(await getDrift(c.var.services), 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/config/diff",
      summary: "Show what differs between two config versions",
      request: { query: z.object({ from: Id, to: Id }) },
      responses: replies(z.object({ from: z.int(), to: z.int(), changes: z.array(ConfigChange) })),
    }),
    async (c) => {
      const { from, to } = c.req.valid("query");
      return c.json({ from, to, changes: await diffVersions(c.var.services, from, to) }, 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/config/drift",
      summary: "Show where the active version and the prices differ from the config folder",
      responses: replies(Drift),
    }),
    async (c) => c.json(await getDrift(c.var.services), 200),
  );
