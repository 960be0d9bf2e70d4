import { createMcpHandler } from "@modelcontextprotocol/server";
import { Hono } from "hono";
import { type Authenticate, assertRole, ForbiddenError } from "../../shared/access/caller.ts";
import type { Services } from "../../shared/services.ts";
import { statusOf } from "../api/errors.ts";
import type { BeforeCall } from "./call.ts";
import { createServer } from "./server.ts";

/** JSON-RPC leaves this code to servers. */
const REFUSED = -32000;

/** Only browsers send an Origin. Behind CloudFront the request's own address is not the public one. */
async function assertOwnOrigin(services: Services, request: Request): Promise<void> {
  const origin = request.headers.get("Origin");
  if (origin === null) return;
  const { PUBLIC_URL } = await services.environment();
  if (origin === new URL(PUBLIC_URL || request.url).origin) return;
  throw new ForbiddenError("Origin: pages of other sites may not call this server; leave the header out");
}

/** Stateless Streamable HTTP at /mcp, for protocol revision 2026-07-28 and the earlier ones. */
export function createMcp(services: Services, authenticate: Authenticate, beforeCall?: BeforeCall): Hono {
  return new Hono()
    .all("/mcp", async (c) => {
      await assertOwnOrigin(services, c.req.raw);
      const caller = await authenticate(c.req.raw);
      assertRole(caller, "viewer");
      return createMcpHandler(() => createServer({ services, caller, beforeCall })).fetch(c.req.raw);
    })
    .onError((error, c) => {
      const status = statusOf(error);
      if (!status) services.log.error(`${c.req.method} ${c.req.path} failed`, error);
      if (status === 401) c.header("WWW-Authenticate", "Bearer");
      const message = status ? error.message : "The server failed; see its log";
      return c.json({ jsonrpc: "2.0", id: null, error: { code: REFUSED, message } }, status ?? 500);
    });
}
