import { Hono, type MiddlewareHandler } from "hono";
import { createApi } from "../../functions/api/app.ts";
import type { BeforeCall } from "../../functions/mcp/call.ts";
import { LOOPBACK_NAMES } from "../../shared/access/addresses.ts";
import type { Authenticate } from "../../shared/access/caller.ts";
import { BadInputError } from "../../shared/errors.ts";
import type { VariableSelector } from "../../shared/runs/launch-variables.ts";
import { getGateId } from "../../shared/runs/run.ts";
import type { Services } from "../../shared/services.ts";
import { getRun } from "../../shared/store/runs.ts";
import { createConsole } from "./console.ts";
import type { HeldDataDirectory } from "./data-directory.ts";
import { decideCancelledGate, finishHaltedRuns } from "./halted-runs.ts";
import { HOLDER_PATH, type Holder, HolderRequest, KEEP_ALIVE_PATH } from "./server-record.ts";
import { FOLLOW_HEADER, type Followed, PAUSED_HEADER, parseFollowHeader, type SpendingPolicy } from "./spending.ts";

/** Whoever can reach a loopback port is the machine's own user. */
const localUser: Authenticate = async () => ({ id: "local", role: "admin" });

/** With no sign-in, this is what stops a web page from launching paid runs, or reading results by DNS rebinding. */
const refuseForeignCallers: MiddlewareHandler = async (c, next) => {
  const { hostname, origin: own } = new URL(c.req.url);
  const origin = c.req.header("Origin") ?? own;
  const host = URL.parse(`http://${c.req.header("Host") ?? hostname}`)?.hostname ?? "";
  if (LOOPBACK_NAMES.includes(hostname) && LOOPBACK_NAMES.includes(host) && origin === own) return next();
  return c.json({ detail: "The local server answers only its own pages, at 127.0.0.1 or localhost" }, 403);
};

interface ServerOptions {
  holder: Holder;
  dataDirectory: HeldDataDirectory;
  syncConfig(): Promise<void>;
  selectVariables: VariableSelector;
  spending: SpendingPolicy;
  /** Called for each request of a command that follows an unfinished run or gate. */
  onFollow(followed: Followed): void;
}

/** What CloudFront and API Gateway do on AWS: one origin for the API, MCP and the console. */
export function createLocalServer(services: Services, options: ServerOptions): Hono {
  const { holder, dataDirectory, syncConfig, spending, onFollow } = options;
  const api = createApi(services, localUser, undefined, options.selectVariables);
  const pickUpEdits: MiddlewareHandler = async (c, next) => {
    // Following a run goes on while the folder is mid-edit; it is also asked too often to look at the disk each time.
    const isProgressPoll = c.req.method === "GET" && /\/runs\/\d+$/.test(c.req.path);
    try {
      if (!isProgressPoll) await syncConfig();
    } catch (error) {
      if (!(error instanceof BadInputError)) throw error;
      // What is stored can still be read, and a run can still be stopped.
      const needsConfig = c.req.method !== "GET" && !c.req.path.endsWith("/cancel");
      if (needsConfig) return c.json({ detail: error.message }, 422);
    }
    return next();
  };

  const trackFollowers: MiddlewareHandler = async (c, next) => {
    const followed = c.req.header(FOLLOW_HEADER);
    if (followed) onFollow(parseFollowHeader(followed));
    await next();
    if (spending.isPaused) c.header(PAUSED_HEADER, "true");
  };

  /** A paused stack usually exits with the cancel's response, so it cannot leave this to the queue. */
  const completeCancel: MiddlewareHandler = async (c, next) => {
    await next();
    if (!spending.isPaused || !c.res.ok) return;
    await finishHaltedRuns(services, spending);
    const gateId = c.req.param("gateId") ?? getGateId(await getRun(services, Number(c.req.param("runId"))));
    if (gateId) await decideCancelledGate(services, gateId);
  };

  const beforeToolCall: BeforeCall = ({ needsConfig }) =>
    syncConfig().catch((error) => {
      if (needsConfig || !(error instanceof BadInputError)) throw error;
    });

  return new Hono()
    .use(refuseForeignCallers)
    .post(HOLDER_PATH, async (c) => {
      const request = HolderRequest.safeParse(await c.req.json().catch(() => null));
      if (request.success && dataDirectory.adoptPath(request.data.data_dir)) return c.json(holder);
      return c.json({ detail: "data_dir is not this server's data directory" }, 409);
    })
    .get(KEEP_ALIVE_PATH, (c) => c.body(new ReadableStream(), 200, { "Transfer-Encoding": "chunked" }))
    .use("/api/evaluations/*", trackFollowers, pickUpEdits)
    .on("POST", ["/api/evaluations/runs/:runId/cancel", "/api/evaluations/gates/:gateId/cancel"], completeCancel)
    .all("/api/*", (c) => api.fetch(c.req.raw))
    .all("/mcp", async (c) => {
      const { createMcp } = await import("../../functions/mcp/app.ts");
      return createMcp(services, localUser, beforeToolCall).fetch(c.req.raw);
    })
    .route("/", createConsole());
}
