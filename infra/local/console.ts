import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Context, Hono } from "hono";
import { getMimeType } from "hono/utils/mime";
import { messageOf } from "../../shared/errors.ts";
import { CONSOLE_PATH, consoleSecurityPolicy } from "../console-hosting.ts";
import { builtConsoleDir, ensureConsoleBuilt } from "./console-build.ts";

const SECURITY_HEADERS = {
  "Content-Security-Policy": consoleSecurityPolicy([]),
  "X-Content-Type-Options": "nosniff",
  "X-Frame-Options": "DENY",
  "Referrer-Policy": "no-referrer",
};

/** Serves the console as CloudFront does. Nothing is built until someone asks for a page. */
export function createConsole(root?: string): Hono {
  async function send(c: Context, name: string, cacheControl: string): Promise<Response> {
    const bytes = await readFile(join(builtConsoleDir(root), name)).catch(() => null);
    if (!bytes) return c.text(`The console has no file ${name}`, 404, SECURITY_HEADERS);
    const type = getMimeType(name) ?? "application/octet-stream";
    return c.body(bytes, 200, { ...SECURITY_HEADERS, "Content-Type": type, "Cache-Control": cacheControl });
  }

  return new Hono()
    .get("/", (c) => c.redirect(CONSOLE_PATH))
    .get(`${CONSOLE_PATH}/assets/:name{[\\w.-]+}`, (c) =>
      send(c, `assets/${c.req.param("name")}`, "public, max-age=31536000, immutable"),
    )
    .get(`${CONSOLE_PATH}/favicon.svg`, (c) => send(c, "favicon.svg", "no-cache"))
    .get(`${CONSOLE_PATH}/*`, async (c) => {
      try {
        await ensureConsoleBuilt(root);
      } catch (error) {
        return c.text(`The console did not build. Fix this and reload:\n\n${messageOf(error)}`, 500, SECURITY_HEADERS);
      }
      return send(c, "index.html", "no-cache");
    });
}
