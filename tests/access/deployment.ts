import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { createApi } from "../../functions/api/app.ts";
import { createProtectedMcp } from "../../functions/mcp/protected.ts";
import { consoleSecurityPolicy } from "../../infra/console-hosting.ts";
import { createConsole } from "../../infra/local/console.ts";
import { listenOnLoopback } from "../../infra/local/listener.ts";
import { createAccess } from "../../shared/access/access.ts";
import { listAudit } from "../../shared/store/audit.ts";
import { CLIENTS, startLoopbackIssuer } from "../support/loopback-issuer.ts";
import { openStack } from "../support/stack.ts";

export const bearer = (token?: string) => (token ? { Authorization: `Bearer ${token}` } : {});

/** The handlers as they are deployed, with an issuer of their own, on the store and workers of an embedded stack. */
export async function testDeployment(stack, variables = {}) {
  const issuer = await startLoopbackIssuer();
  const { server, url, close } = await listenOnLoopback(0);
  onTestFinished(() => Promise.all([close(), issuer.close()]));
  const env = {
    AUTH_ISSUER: issuer.url,
    AUTH_CLIENT_IDS: Object.values(CLIENTS).join(),
    PUBLIC_URL: url,
    ...variables,
  };
  const services = {
    ...stack.services,
    settings: { ...stack.services.settings, PUBLIC_URL: env.PUBLIC_URL },
    environment: async () => ({ ...(await stack.services.environment()), ...env }),
  };
  const { authenticate, describeSignIn } = createAccess(services, env, "api");
  const api = createApi(services, authenticate, describeSignIn);
  const mcp = createProtectedMcp(services, createAccess(services, env, "mcp"));
  const site = new Hono()
    .all("/api/*", (c) => api.fetch(c.req.raw))
    .on("ALL", ["/mcp", "/.well-known/*"], (c) => mcp.fetch(c.req.raw))
    .use(async (c, next) => {
      await next();
      c.header("Content-Security-Policy", consoleSecurityPolicy([issuer.origin]));
    })
    .route("/", createConsole());
  server.on("request", getRequestListener(site.fetch, { overrideGlobalObjects: false }));

  /** `path` is below /api/evaluations, unless it starts with /api/ or /mcp. */
  async function call(token: string | undefined, method: string, path: string, json?: unknown) {
    const headers = {
      ...bearer(token),
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    };
    const address = /^\/(api\/|mcp)/.test(path) ? `${url}${path}` : `${url}/api/evaluations${path}`;
    const response = await fetch(address, { method, headers, body: JSON.stringify(json), redirect: "manual" });
    return { status: response.status, headers: response.headers, body: await response.json().catch(() => null) };
  }

  return {
    url,
    issuer,
    api,
    call,
    /** What an MCP client gets, having asked for this endpoint as its resource. */
    mcpToken: (claims = {}) =>
      issuer.accessToken({ client_id: CLIENTS.mcp, aud: `${url}/mcp`, scope: `openid ${url}/mcp/use`, ...claims }),
    apiToken: async (request) => (await call(await issuer.accessToken(), "POST", "/tokens", request)).body,
    /** Oldest first. */
    audit: async () => (await listAudit(services, { limit: 1000 })).reverse(),
  };
}

/** One stack for the whole file. The function that it returns gives each test a new deployment on it. */
export function sharedStack() {
  let stack: Awaited<ReturnType<typeof openStack>>;
  beforeAll(async () => {
    stack = await openStack();
  });
  afterAll(() => stack?.stop());
  return async (variables = {}) => ({ ...(await testDeployment(stack, variables)), stack });
}
