import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { PackedBaseline, unpackBaseline } from "../../../shared/baselines/file.ts";
import { cancelGate } from "../../../shared/gates/cancel.ts";
import { summariseGate } from "../../../shared/gates/gate.ts";
import { GatePlan, launchGated, planGated } from "../../../shared/gates/launch.ts";
import { GateView, getGateView } from "../../../shared/gates/view.ts";
import { IdempotencyKey, LaunchRequest } from "../../../shared/runs/launch-request.ts";
import { getGate } from "../../../shared/store/gates.ts";
import { GateSummary, Tolerance } from "../../../shared/verdicts/verdict.ts";
import { jsonBody, newRouter, replies } from "../router.ts";

const GateRequest = LaunchRequest.extend({
  baseline: PackedBaseline.transform(unpackBaseline).optional(),
  tolerance: Tolerance,
});

const GateParam = z.object({ id: z.string().max(64) });

export const gateRoutes = newRouter()
  .openapi(
    createRoute({
      method: "post",
      path: "/gates/plan",
      summary: "Show what a gated launch would do and cost, with its confirmation budget, writing nothing",
      request: { body: jsonBody(GateRequest) },
      responses: replies(GatePlan),
    }),
    async (c) => {
      const { baseline, tolerance: _, ...request } = c.req.valid("json");
      return c.json(await planGated(c.var.services, request, { baseline }), 200);
    },
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/gates",
      summary: "Launch runs and judge them against the imported baseline, or the one given",
      request: { body: jsonBody(GateRequest), headers: z.object({ "Idempotency-Key": IdempotencyKey.optional() }) },
      responses: replies(GateView),
    }),
    async (c) => {
      const { baseline, tolerance, ...request } = c.req.valid("json");
      const idempotency_key = request.idempotency_key ?? c.req.valid("header")["Idempotency-Key"];
      const options = { caller: c.var.caller.id, initiatedBy: "service:api", baseline, tolerance };
      const { id } = await launchGated(c.var.services, { ...request, idempotency_key }, options);
      return c.json(await getGateView(c.var.services, id), 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/gates/{id}",
      summary: "Get a gate's runs, and its decision once it has one",
      request: { params: GateParam },
      responses: replies(GateView),
    }),
    async (c) => c.json(await getGateView(c.var.services, c.req.valid("param").id), 200),
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/gates/{id}/decision",
      summary: "Get a gate's decision, without its verdict",
      request: { params: GateParam },
      responses: replies(GateSummary),
    }),
    async (c) => c.json(summariseGate(await getGate(c.var.services, c.req.valid("param").id)), 200),
  )
  .openapi(
    createRoute({
      method: "post",
      path: "/gates/{id}/cancel",
      summary: "Stop a gate's runs, so that it decides on the evidence that it has",
      request: { params: GateParam },
      responses: replies(GateView),
    }),
    async (c) => {
      const { id } = c.req.valid("param");
      await cancelGate(c.var.services, id, c.var.caller.id);
      return c.json(await getGateView(c.var.services, id), 200);
    },
  );
