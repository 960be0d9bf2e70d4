import { createRoute, type OpenAPIHono } from "@hono/zod-openapi";
import { bodyLimit } from "hono/body-limit";
import { z } from "zod";
import { type Authenticate, assertRole } from "../../shared/access/caller.ts";
import { SignIn } from "../../shared/access/sign-in.ts";
import { omitKeys, type VariableSelector } from "../../shared/runs/launch-variables.ts";
import type { Services } from "../../shared/services.ts";
import { statusOf } from "./errors.ts";
import { type ApiEnv, newRouter, refuseRepeatedQuery, replies } from "./router.ts";
import { accessRoutes } from "./routes/access.ts";
import { catalogRoutes } from "./routes/catalog.ts";
import { datasetRoutes } from "./routes/datasets.ts";
import { evidenceRoutes } from "./routes/evidence.ts";
import { launchVariableRoutes } from "./routes/launch-variables.ts";
import { matrixRoutes } from "./routes/matrix.ts";
import { remainingWorkRoutes } from "./routes/remaining-work.ts";
import { resultRoutes } from "./routes/results.ts";
import { runRoutes } from "./routes/runs.ts";
import { subagentRunRoutes } from "./routes/subagent-runs.ts";
import { traceRoutes } from "./routes/traces.ts";
import { verdictRoutes } from "./routes/verdicts.ts";

/** Lambda's own limit on a request. */
const MAX_BODY_BYTES = 6_000_000;

const evaluations = newRouter()
  .route("/", datasetRoutes)
  .route("/", runRoutes)
  .route("/", remainingWorkRoutes)
  .route("/", launchVariableRoutes)
  .route("/", subagentRunRoutes)
  .route("/", resultRoutes)
  .route("/", matrixRoutes)
  .route("/", verdictRoutes)
  .route("/", evidenceRoutes)
  .route("/", traceRoutes)
  .route("/", catalogRoutes)
  .route("/", accessRoutes);

/** The routes under `/api/evaluations`, from which the CLI's and the console's clients take their types. */
export type EvaluationsApi = typeof evaluations;

/** They are POSTs for the sake of their bodies, and write and spend nothing. */
const READING_POSTS = [
  "/plan",
  "/plan/variables",
  "/gates/plan",
  "/evals/[^/]+/export-bundle",
  "/datasets/[^/]+/(article|findings)-patch",
];
const READING_POST = new RegExp(`^/api/evaluations(${READING_POSTS.join("|")})$`);

const healthRoute = createRoute({
  method: "get",
  path: "/api/health",
  summary: "Say that the server is up",
  security: [],
  responses: replies(z.object({ status: z.literal("ok") })),
});

const signInRoute = createRoute({
  method: "get",
  path: "/api/sign-in",
  summary: "Say whether sign-in is needed, and where",
  security: [],
  responses: replies(SignIn),
});

export function createApi(
  services: Services,
  authenticate: Authenticate,
  describeSignIn: () => Promise<SignIn> = async () => ({ required: false }),
  selectVariables: VariableSelector = omitKeys,
): OpenAPIHono<ApiEnv> {
  const api = newRouter();
  api.openapi(healthRoute, (c) => c.json({ status: "ok" as const }, 200));
  api.openapi(signInRoute, async (c) => c.json(await describeSignIn(), 200));

  api.use("/api/*", async (c, next) => {
    const caller = await authenticate(c.req.raw);
    const { method, path } = c.req;
    const isReading = method === "POST" ? READING_POST.test(path) : method === "GET" || method === "HEAD";
    assertRole(caller, isReading ? "viewer" : "operator");
    c.set("caller", caller);
    c.set("services", services);
    c.set("selectVariables", selectVariables);
    await next();
  });
  api.use(
    bodyLimit({
      maxSize: MAX_BODY_BYTES,
      onError: (c) => c.json({ detail: `The request is over ${MAX_BODY_BYTES} bytes; send less at a time` }, 413),
    }),
  );
  api.use(refuseRepeatedQuery);
  api.route("/api/evaluations", evaluations);
  api.openAPIRegistry.registerComponent("securitySchemes", "bearer", { type: "http", scheme: "bearer" });
  const info = { title: "Plumbline", version: "1" };
  api.doc31("/api/openapi.json", { openapi: "3.1.0", info, security: [{ bearer: [] }] });

  api.notFound((c) =>
    c.json({ detail: `There is no route ${c.req.method} ${c.req.path}; see /api/openapi.json` }, 404),
  );
  api.onError((error, c) => {
    const status = statusOf(error);
    if (status === 401) c.header("WWW-Authenticate", "Bearer");
    if (status === 415) return c.json({ detail: "Send the body as JSON, with Content-Type: application/json" }, status);
    if (status) return c.json({ detail: error.message }, status);
    services.log.error(`${c.req.method} ${c.req.path} failed`, error);
    return c.json({ detail: "The server failed; see its log" }, 500);
  });
  return api;
}
