import { Hono } from "hono";
import { cors } from "hono/cors";
import type { Access } from "../../shared/access/access.ts";
import { mcpResourceOf, mcpScopeOf } from "../../shared/access/addresses.ts";
import type { Services } from "../../shared/services.ts";
import { createMcp } from "./app.ts";

const METADATA_PATH = "/.well-known/oauth-protected-resource";

/** The deployed MCP endpoint, with what a client needs to find its way to sign-in (RFC 9728). */
export function createProtectedMcp(services: Services, { settings, authenticate }: Access): Hono {
  const mcp = createMcp(services, authenticate);
  if (!settings) return mcp;
  const { issuer, publicUrl } = settings;
  // With the first two, the issuer will say who the person is, for the audit log.
  const scopes = ["openid", "email", mcpScopeOf(publicUrl)];
  const metadata = {
    resource: mcpResourceOf(publicUrl),
    resource_name: "Plumbline",
    authorization_servers: [issuer],
    scopes_supported: scopes,
    bearer_methods_supported: ["header"],
  };
  const challenge = `Bearer resource_metadata="${publicUrl}${METADATA_PATH}/mcp", scope="${scopes.join(" ")}"`;

  return new Hono()
    .use("/.well-known/*", cors())
    .on("GET", [METADATA_PATH, `${METADATA_PATH}/mcp`], (c) => c.json(metadata))
    .use("/mcp", async (c, next) => {
      await next();
      if (c.res.status === 401) c.header("WWW-Authenticate", challenge);
    })
    .route("/", mcp);
}
