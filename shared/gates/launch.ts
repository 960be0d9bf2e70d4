import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Baseline, DatasetBaseline } from "../baselines/baseline.ts";
import { baselineSideOf, requireBaseline } from "../baselines/results.ts";
import { ConflictError, NotFoundError } from "../errors.ts";
import { contentHash, sha256 } from "../hash.ts";
import { sum, sumIfKnown } from "../numbers.ts";
import type { Task } from "../queue/jobs.ts";
import type { LaunchOptions } from "../runs/launch.ts";
import type { LaunchRequest } from "../runs/launch-request.ts";
import { assertLaunchable, describePlan, LaunchPlan, type PlannedRun, planLaunch } from "../runs/plan.ts";
import type { Run } from "../runs/run.ts";
import { groupByCase } from "../scoring/coverage.ts";
import type { Services } from "../services.ts";
import { findDatasetBaseline, storeBaseline } from "../store/baselines.ts";
import { getCatalog, getDataset, saveCatalogSnapshot } from "../store/catalog.ts";
import { createGate, settleGate } from "../store/gates.ts";
import { ConfirmationPlan, planConfirmation } from "../verdicts/confirmation.ts";
import { unlaunched } from "./gate.ts";
import { launchPending, runsOfGate } from "./runs.ts";

export interface GateOptions extends Pick<LaunchOptions, "caller" | "initiatedBy" | "skipMissing"> {
  /** For this gate only, in place of the imported baseline. */
  baseline?: Baseline;
  tolerance?: number;
  /** Queued, at least once, when the gate has decided or failed. */
  onDecided?: Task;
}

type GatePlanOptions = Pick<GateOptions, "baseline" | "skipMissing">;

export const GatePlan = LaunchPlan.extend({
  confirmation: ConfirmationPlan.extend({
    cost_usd: z.number().nullable().describe("Of the whole budget, at the plans' mean estimate. Null when unknown."),
  }),
});
export type GatePlan = z.infer<typeof GatePlan>;

/** A stored reply would hide the very flake or drift that a gate looks for. */
function disableReuse(request: LaunchRequest): LaunchRequest {
  return { ...request, reuse: false };
}

async function countBaselineCases(services: Services, planned: PlannedRun[], given?: Baseline): Promise<number> {
  const imported = given ? [] : await requireBaseline(services);
  const partOf = async (name: string): Promise<DatasetBaseline | null | undefined> =>
    given ? new Map(Object.entries(given.datasets)).get(name) : findDatasetBaseline(services, imported, name);
  const counts = planned.map(async ({ plan, datasetKey }) => {
    const part = await partOf(plan.dataset);
    const side = part && (await baselineSideOf(services, await getDataset(services, datasetKey), part));
    return groupByCase(side?.results ?? []).size;
  });
  return sum(await Promise.all(counts));
}

/** Refuses when the baseline has no case of the launch's datasets. */
async function describeGatePlan(services: Services, planned: PlannedRun[], baseline?: Baseline): Promise<GatePlan> {
  const { plans, plan_hash } = describePlan(planned);
  const cases = await countBaselineCases(services, planned, baseline);
  if (cases === 0) {
    const names = plans.map(({ dataset }) => dataset).join(", ");
    throw new NotFoundError(`There is no baseline for ${names}; add one with \`plumbline baseline capture\``);
  }
  const confirmation = planConfirmation(cases);
  const cost = sumIfKnown(plans.map(({ estimate }) => estimate?.cost_usd ?? null));
  const executions = sum(plans.map(({ total_executions }) => total_executions));
  const cost_usd = cost && (cost / executions) * confirmation.budget;
  return { plans, plan_hash, confirmation: { ...confirmation, cost_usd } };
}

/** It writes nothing. */
export async function planGated(
  services: Services,
  request: LaunchRequest,
  { baseline, skipMissing }: GatePlanOptions = {},
): Promise<GatePlan> {
  return describeGatePlan(services, await planLaunch(services, disableReuse(request), { skipMissing }), baseline);
}

/** Launches the runs, and the server then confirms and decides by itself. */
export async function launchGated(
  services: Services,
  request: LaunchRequest,
  options: GateOptions,
): Promise<{ id: string; runs: Run[] }> {
  const { caller, baseline, skipMissing } = options;
  const catalog = await getCatalog(services);
  const planned = await planLaunch(services, disableReuse(request), { skipMissing, catalog });
  await describeGatePlan(services, planned, baseline);
  assertLaunchable(planned, request.plan_hash);
  const main = unlaunched("main", disableReuse({ ...request, plan_hash: undefined }));
  const { id, launches } = await createGate(services, {
    id: sha256(`${caller}\n${request.idempotency_key ?? randomUUID()}`).slice(0, 32),
    caller,
    initiated_by: options.initiatedBy,
    skip_missing: options.skipMissing ?? false,
    tolerance: options.tolerance,
    baseline: await (baseline ? storeBaseline(services, baseline) : requireBaseline(services)),
    catalog_key: await saveCatalogSnapshot(services, catalog),
    on_decided: options.onDecided ?? null,
    launches: [main],
    cancelled: false,
    report: null,
    fault: null,
  });
  if (contentHash(launches[0]?.request ?? {}) !== contentHash(main.request)) {
    throw new ConflictError("idempotency_key: this key has launched a different request; use a new key");
  }
  const gate = await settleGate(services, id, (each) => launchPending(services, each));
  return { id, runs: await runsOfGate(services, gate, "main") };
}
