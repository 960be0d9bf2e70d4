// The part of the sweep that a paused stack runs. The rest of it queues calls.
import { finishHaltedRun } from "../../shared/runs/finish.ts";
import { listUnfinishedRuns } from "../../shared/runs/remaining-work.ts";
import { getGateId, type Run } from "../../shared/runs/run.ts";
import type { Services } from "../../shared/services.ts";
import { batchJobId, findBatchJob, renewBatchJob } from "../../shared/store/batches.ts";
import { eachExecution, renewLease } from "../../shared/store/executions.ts";
import { getGate } from "../../shared/store/gates.ts";
import type { SpendingPolicy } from "./spending.ts";

/** This process has the data directory's lock, so the holder of any lease that it did not take is dead. */
async function expireLeases(services: Services, run: Run, spending: SpendingPolicy): Promise<void> {
  for await (const execution of eachExecution(services, run)) {
    if (spending.hasEverAllowed) return;
    if (execution.status === "running") await renewLease(services, execution, 0);
  }
  const job = await findBatchJob(services, batchJobId(run));
  if (!job?.open.length || spending.hasEverAllowed) return;
  // A message that meets a live lease is dropped, and the provider's batches would then never be cancelled.
  await renewBatchJob(services, job, 0);
  await services.queue.send({ kind: "batch", id: batchJobId(run) });
}

/** Left undecided, a cancelled gate would cancel its runs again when they are resumed. */
export async function decideCancelledGate(services: Services, gateId: string): Promise<void> {
  if (!(await getGate(services, gateId)).cancelled) return;
  const { advanceGate } = await import("../../shared/gates/task.ts");
  await advanceGate(services, gateId);
}

/** Stores the summary of each halted run that has no call in flight, so that it can be read, resumed or pruned. */
export async function finishHaltedRuns(services: Services, spending: SpendingPolicy): Promise<void> {
  for (const run of await listUnfinishedRuns(services)) {
    if (!run.halt) continue;
    await expireLeases(services, run, spending);
    await finishHaltedRun(services, run.id);
    const gateId = getGateId(run);
    if (gateId) await decideCancelledGate(services, gateId);
  }
}
