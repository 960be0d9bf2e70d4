import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { UnavailableError } from "../../../shared/errors.ts";
import { Export, linkToZip } from "../../../shared/store/exports.ts";
import { Flag, Id, newRouter, REFUSALS, replies, SubagentQuery } from "../router.ts";

const ZipQuery = SubagentQuery.extend({
  config_version: Id,
  eval_run_id: Id.optional().describe("One run of the version, in place of each case's latest."),
  slim: Flag,
  include_failed: Flag,
});

const ExportLink = Export.omit({ plan_key: true, started_at: true }).extend({
  download_url: z.string().nullable().describe("Needs no token, and works for 15 minutes. In a page, navigate to it."),
});

const ZipBytes = z.string().meta({ format: "binary" });
const REDIRECT = { description: "Follow it to the zip" };

async function loadExports(): Promise<
  typeof import("../../../shared/evidence/export.ts") & typeof import("../../../shared/evidence/zip.ts")
> {
  return {
    ...(await import("../../../shared/evidence/export.ts")),
    ...(await import("../../../shared/evidence/zip.ts")),
  };
}

export const exportRoutes = newRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/evals/export-bundles-by-config-version",
      summary: "Download the bundles of a config version as a zip",
      request: { query: ZipQuery },
      responses: {
        200: { description: "OK", content: { "application/zip": { schema: ZipBytes } } },
        303: REDIRECT,
        ...REFUSALS,
      },
    }),
    async (c) => {
      const { planZip, zipForReply, startExport } = await loadExports();
      const plan = await planZip(c.var.services, c.req.valid("query"));
      const zip = await zipForReply(c.var.services, plan);
      if (!zip) {
        const Location = `/api/evaluations/exports/${await startExport(c.var.services, plan)}`;
        return c.text(`This zip is too large for one reply; follow redirects (curl -L), or get ${Location}\n`, 303, {
          Location,
        });
      }
      const disposition = `attachment; filename="${plan.file_name}"`;
      return c.body(zip, 200, { "Content-Type": "application/zip", "Content-Disposition": disposition });
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/exports/{id}",
      summary: "Wait for a large zip: redirects to itself every 20 seconds, and then to the file",
      request: {
        params: z.object({ id: z.string().regex(/^[0-9a-f]{32}$/, "not an export id") }),
        query: z.object({ waits: Id.default(1) }),
      },
      responses: { 303: REDIRECT, ...REFUSALS },
    }),
    async (c) => {
      const row = await (await loadExports()).awaitExport(c.var.services, c.req.valid("param").id);
      if (row.error) throw new UnavailableError(row.error);
      if (row.state === "ready") return c.redirect(await linkToZip(c.var.services, row), 303);
      // Some clients take a repeated address for a loop, and stop.
      return c.redirect(`${c.req.path}?waits=${c.req.valid("query").waits + 1}`, 303);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/evals/export-link",
      summary: "Get a link to a config version's zip; ask again while it is pending",
      request: { query: ZipQuery },
      responses: replies(ExportLink),
    }),
    async (c) => {
      const { services } = c.var;
      const { planZip, startExport, awaitExport } = await loadExports();
      const id = await startExport(services, await planZip(services, c.req.valid("query")));
      const row = await awaitExport(services, id);
      const download_url = row.state === "ready" ? await linkToZip(services, row) : null;
      return c.json(ExportLink.parse({ ...row, download_url }), 200);
    },
  );
