import { randomUUID } from "node:crypto";
import { createRoute } from "@hono/zod-openapi";
import type { Context } from "hono";
import { digestVariables, type LaunchVariable, VariableDigests } from "../../../shared/providers/variable-digest.ts";
import { LaunchRequest } from "../../../shared/runs/launch-request.ts";
import { listLaunchVariables, listResumeVariables } from "../../../shared/runs/launch-variables.ts";
import { getRun } from "../../../shared/store/runs.ts";
import { type ApiEnv, IdParam, jsonBody, newRouter, replies } from "../router.ts";

async function buildDigests(c: Context<ApiEnv>, variables: LaunchVariable[]): Promise<VariableDigests> {
  return digestVariables(c.var.selectVariables(variables), await c.var.services.environment(), randomUUID());
}

export const launchVariableRoutes = newRouter()
  .openapi(
    createRoute({
      method: "post",
      path: "/plan/variables",
      summary: "Get salted digests of the environment variables that a launch would use, writing nothing",
      request: { body: jsonBody(LaunchRequest) },
      responses: replies(VariableDigests),
    }),
    async (c) => c.json(await buildDigests(c, await listLaunchVariables(c.var.services, c.req.valid("json"))), 200),
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/runs/{id}/variables",
      summary: "Get salted digests of the environment variables that resuming a run would use",
      request: { params: IdParam },
      responses: replies(VariableDigests),
    }),
    async (c) => {
      const run = await getRun(c.var.services, c.req.valid("param").id);
      return c.json(await buildDigests(c, await listResumeVariables(c.var.services, run)), 200);
    },
  );
