import { ConflictError } from "../errors.ts";
import type { Steps } from "../pipelines/pipeline.ts";
import { listEndpoints } from "../pipelines/pipeline.ts";
import type { Services } from "../services.ts";
import { markActive } from "../store/active-runs.ts";
import { recordAudit } from "../store/audit.ts";
import { getCatalog, getModelSettings } from "../store/catalog.ts";
import { eachExecution } from "../store/executions.ts";
import { getRun, updateRun } from "../store/runs.ts";
import { budgetOf, loadContext } from "./context.ts";
import { afterHalt, type Execution } from "./execution.ts";
import { finishRun, haltRun } from "./finish.ts";
import { completeLaunch, newCostCap } from "./launch.ts";
import { assertCostIsKnown } from "./plan.ts";
import { recoverRun } from "./recover.ts";
import type { Run } from "./run.ts";
import { isResumable } from "./start.ts";
import { findAddressChange, findProviderChange, hashProviderAddresses, hashTargetAddress } from "./target-identity.ts";

async function countExecutions(services: Services, run: Run, matches: (each: Execution) => boolean): Promise<number> {
  let count = 0;
  for await (const execution of eachExecution(services, run)) count += Number(matches(afterHalt(execution, run)));
  return count;
}

export function countCancelled(services: Services, run: Run): Promise<number> {
  return countExecutions(services, run, ({ failure }) => failure?.reason === "cancelled");
}

export async function cancelRun(services: Services, id: number, caller: string): Promise<Run> {
  const run = await getRun(services, id);
  if (run.state === "finished" || run.halt) return run;
  await recordAudit(services, { action: "evaluation.run_cancelled", caller, details: { run_id: id } });
  await haltRun(services, id, { reason: "cancelled", message: "The run was cancelled; resume it to run the rest" });
  return getRun(services, id);
}

/** A run that was launched as free must not be billed because `providers.yaml` has changed since. */
async function assertStillFree(services: Services, run: Run, steps: Steps): Promise<void> {
  const { providers } = await getModelSettings(services, run.route.models_key);
  for (const endpoint of listEndpoints(steps)) {
    if (!providers[endpoint.provider]?.local || endpoint.isLocal) continue;
    throw new ConflictError(
      `Run ${run.id}: provider ${endpoint.provider} was local at the launch, and is now billed; launch a new run`,
    );
  }
}

/** Runs what never ran, and what failed on infrastructure. A new cap counts from now; without one the old cap holds. */
export async function resumeRun(
  services: Services,
  id: number,
  { caller, maxCostUsd }: { caller: string; maxCostUsd?: number },
): Promise<{ run: Run; resumed: number }> {
  const run = await getRun(services, id);
  if (run.state !== "finished") {
    if (run.halt)
      throw new ConflictError(`Run ${id} is still waiting for its last calls; resume it once it has finished`);
    return { run, resumed: run.state === "running" ? await recoverRun(services, run) : 0 };
  }
  const resumed = await countExecutions(services, run, isResumable);
  if (resumed === 0) {
    // A call can end after its halted run did, and its worker die before it makes the summary again.
    if (run.halt) await finishRun(services, run);
    return { run, resumed };
  }

  const { models_key } = await getCatalog(services);
  const [{ dataset, steps }, env] = await Promise.all([loadContext(services, run, models_key), services.environment()]);
  // A corrected address is a reason to resume, but one run must not hold the answers of two agents.
  const change =
    findAddressChange(dataset, env, run.route.address_hash) ?? findProviderChange(steps, run.route.providers_hash);
  const isAnswered = (execution: Execution): boolean => execution.replies.length > 0 || !isResumable(execution);
  if (change && (await countExecutions(services, run, isAnswered)) > 0) throw new ConflictError(`Run ${id}: ${change}`);
  await assertStillFree(services, run, steps);
  const costCap = newCostCap(maxCostUsd) ?? run.cost_cap;
  if (costCap) assertCostIsKnown(steps);
  await services.queue.assertAnswers();

  const reopening: Partial<Run> = {
    state: "launching",
    epoch: run.epoch + 1,
    started_at: Date.now(),
    route: {
      models_key,
      ...budgetOf(services, steps.target.endpoint),
      address_hash: hashTargetAddress(dataset, env),
      providers_hash: hashProviderAddresses(steps),
    },
    cost_cap: costCap,
    progress: run.total - resumed,
    give_ups: 0,
    halt: null,
    finished_at: null,
    summary_key: null,
  };
  await recordAudit(services, {
    action: "evaluation.run_resumed",
    caller,
    details: { run_id: id, executions: resumed },
  });
  await markActive(services, { ...run, ...reopening });
  const reopened = await updateRun(services, id, reopening, { epoch: run.epoch });
  return { run: reopened ? await completeLaunch(services, reopened) : await getRun(services, id), resumed };
}
