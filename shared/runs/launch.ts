import { randomUUID } from "node:crypto";
import { ConflictError } from "../errors.ts";
import { contentHash } from "../hash.ts";
import type { Task } from "../queue/jobs.ts";
import type { Services } from "../services.ts";
import { markActive } from "../store/active-runs.ts";
import { recordAudit } from "../store/audit.ts";
import { touchDatasetVersion } from "../store/dataset-versions.ts";
import { claimLaunch, findLaunch } from "../store/launches.ts";
import { createRun, findRun, indexRun } from "../store/runs.ts";
import { takeIds } from "../store/store.ts";
import { saveVersion } from "../store/versions.ts";
import type { LaunchRequest } from "./launch-request.ts";
import { assertLaunchable, type PlannedRun, type PlanOptions, planLaunch, type RunPlan } from "./plan.ts";
import type { CostCap, Run, Slot } from "./run.ts";

export interface LaunchOptions extends PlanOptions {
  /** Who signed in, for the audit log. */
  caller: string;
  /** Through what: `service:mcp`, for example. */
  initiatedBy: string;
  onFinish?: Task;
  parentRunId?: number;
  /** Draws on an earlier launch's cap, in place of the request's own. */
  costCap?: CostCap | null;
}

/** Every case once, then every case again: a run that is cut short still covers as many cases as it can. */
function slotsOf({ cases }: RunPlan): Slot[] {
  return cases
    .filter(({ status }) => status === "ready")
    .flatMap(({ case_id, replicates }) =>
      Array.from({ length: replicates }, (_, index) => ({ case_id, replicate: index + 1 })),
    )
    .sort((a, b) => a.replicate - b.replicate);
}

async function draftRun(
  services: Services,
  { plan, config, datasetKey, route }: PlannedRun,
  request: LaunchRequest,
  options: LaunchOptions,
): Promise<Run> {
  const [version, id, firstExecutionId, slotsKey] = await Promise.all([
    saveVersion(services, config),
    takeIds(services, "run"),
    takeIds(services, "execution", plan.total_executions),
    services.bucket.putDocument("slots", slotsOf(plan)),
  ]);
  return {
    id,
    dataset: plan.dataset,
    dataset_key: datasetKey,
    config_version: version,
    provider: plan.provider,
    model: plan.model,
    experiment: request.experiment ?? null,
    purpose: options.purpose ?? "main",
    parent_run_id: options.parentRunId,
    initiated_by: options.initiatedBy,
    created_at: new Date().toISOString(),
    first_execution_id: firstExecutionId,
    total: plan.total_executions,
    slots_key: slotsKey,
    pacing: plan.pacing,
    route,
    reuse: request.reuse,
    cost_cap: options.costCap ?? null,
    on_finish: options.onFinish ?? null,
    state: "launching",
    epoch: 0,
    started_at: Date.now(),
    progress: 0,
    give_ups: 0,
    halt: null,
    finished_at: null,
    summary_key: null,
  };
}

export function newCostCap(maxUsd: number | undefined): CostCap | null {
  return maxUsd === undefined ? null : { ledger: randomUUID(), max_usd: maxUsd };
}

async function draftRuns(services: Services, request: LaunchRequest, options: LaunchOptions): Promise<Run[]> {
  const planned = await planLaunch(services, request, options);
  assertLaunchable(planned, request.plan_hash);
  await services.queue.assertAnswers();

  const costCap = options.costCap ?? newCostCap(request.max_cost_usd);
  const runs: Run[] = [];
  for (const each of planned) runs.push(await draftRun(services, each, request, { ...options, costCap }));
  return runs;
}

/** Every step can be repeated: by a retried request, or by the sweep after a crash. */
export async function completeLaunch(services: Services, draft: Run): Promise<Run> {
  const run = await createRun(services, draft);
  await indexRun(services, run);
  await touchDatasetVersion(services, run);
  await services.queue.send({ kind: "start", id: String(run.id) });
  return run;
}

/** From here on the sweep would finish the launch. */
async function record(services: Services, draft: Run, { caller }: LaunchOptions): Promise<Run> {
  const { id, dataset, config_version, total, initiated_by, experiment, purpose } = draft;
  const details = { run_id: id, dataset, config_version, executions: total, initiated_by, experiment, purpose };
  await recordAudit(services, { action: "evaluation.run_requested", caller, details });
  await markActive(services, draft);
  return draft;
}

async function recordOnce(services: Services, request: LaunchRequest, options: LaunchOptions): Promise<Run[]> {
  const key = `${options.caller}\n${request.idempotency_key}`;
  const request_hash = contentHash({ ...request, plan_hash: undefined });
  const first =
    (await findLaunch(services, key)) ??
    (await claimLaunch(services, key, { request_hash, runs: await draftRuns(services, request, options) }));
  if (first.request_hash !== request_hash) {
    throw new ConflictError("idempotency_key: this key has launched a different request; use a new key");
  }
  return Promise.all(
    first.runs.map(async (draft) => (await findRun(services, draft.id)) ?? record(services, draft, options)),
  );
}

async function recordNew(services: Services, request: LaunchRequest, options: LaunchOptions): Promise<Run[]> {
  const drafts = await draftRuns(services, request, options);
  return Promise.all(drafts.map((draft) => record(services, draft, options)));
}

/** Plans every dataset, and writes nothing unless all of them can run. */
export async function launch(services: Services, request: LaunchRequest, options: LaunchOptions): Promise<Run[]> {
  const runs = await (request.idempotency_key ? recordOnce : recordNew)(services, request, options);
  return Promise.all(runs.map((run) => (run.state === "launching" ? completeLaunch(services, run) : run)));
}
