import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { Published } from "../../../shared/catalog/publish.ts";
import { Hashes, pushConfig, Uploads, uploadTexts } from "../../../shared/catalog/push.ts";
import { findMissingTexts } from "../../../shared/store/texts.ts";
import { jsonBody, newRouter, replies, requireRole } from "../router.ts";

export const pushRoutes = newRouter()
  .openapi(
    createRoute({
      method: "post",
      path: "/config/missing-texts",
      summary: "Ask which texts a push must upload",
      middleware: [requireRole("admin")],
      request: { body: jsonBody(z.strictObject({ hashes: Hashes })) },
      responses: replies(z.object({ missing: z.array(z.string()) })),
    }),
    async (c) => c.json({ missing: await findMissingTexts(c.var.services, c.req.valid("json").hashes) }, 200),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/config/texts",
      summary: "Upload texts for a push, each under its SHA-256",
      middleware: [requireRole("admin")],
      request: { body: jsonBody(z.strictObject({ texts: Uploads })) },
      responses: replies(z.object({ stored: z.int() })),
    }),
    async (c) => {
      const { texts } = c.req.valid("json");
      await uploadTexts(c.var.services, texts);
      return c.json({ stored: texts.length }, 200);
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/config/push",
      summary: "Publish an uploaded config folder, all of it or none",
      middleware: [requireRole("admin")],
      request: { body: jsonBody(z.strictObject({ parts: Hashes.describe("The uploaded parts of its JSON.") })) },
      responses: replies(Published),
    }),
    async (c) => c.json(await pushConfig(c.var.services, c.req.valid("json").parts, c.var.caller.id), 200),
  );
