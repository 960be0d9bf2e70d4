import { z } from "zod";
import { unique } from "../collections.ts";
import { hasEnded } from "../gates/gate.ts";
import { listActiveRuns } from "../store/active-runs.ts";
import { batchJobId, findBatchJob } from "../store/batches.ts";
import { getGate } from "../store/gates.ts";
import { findRun } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { getGateId, type Run } from "./run.ts";

/** What can still cost money on a run's behalf, even after the run has finished. */
export const RemainingWork = z.object({
  undecided_gate_id: z.string().nullable().describe("The run's gate, while it may launch further replicates."),
  open_batch_ids: z.array(z.string()).describe("The provider's ids of batches that have not been collected."),
});
export type RemainingWork = z.infer<typeof RemainingWork>;

export async function getRemainingWork(store: Store, run: Run): Promise<RemainingWork> {
  const { id, epoch } = run;
  const gateId = getGateId(run);
  const gate = gateId ? await getGate(store, gateId) : null;
  const jobs = await Promise.all(
    Array.from({ length: epoch + 1 }, (_, index) => findBatchJob(store, batchJobId({ id, epoch: index }))),
  );
  return {
    undecided_gate_id: gate && !hasEnded(gate) ? gate.id : null,
    open_batch_ids: jobs.flatMap((job) => job?.open ?? []).map(({ provider_id }) => provider_id),
  };
}

/** Of one `dataset`, or of all. Includes confirmation runs, which are in no other list. */
export async function listUnfinishedRuns(store: Store, dataset?: string): Promise<Run[]> {
  const active = (await listActiveRuns(store)).filter(({ run }) => dataset === undefined || run.dataset === dataset);
  const ids = unique(active.map(({ run }) => run.id));
  const runs = await Promise.all(ids.map((id) => findRun(store, id)));
  return runs.filter((run) => run !== null).filter(({ state }) => state !== "finished");
}
