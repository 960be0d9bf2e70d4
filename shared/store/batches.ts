import { z } from "zod";
import type { Run } from "../runs/run.ts";
import { CostHold } from "./cost-ledger.ts";
import { expiresInDays, type Store } from "./store.ts";
import type { Key } from "./table.ts";

const OpenBatch = z.object({
  provider_id: z.string(),
  /** The execution and attempt that each row is for. */
  rows_key: z.string(),
  hold: CostHold.nullable(),
});
export type OpenBatch = z.infer<typeof OpenBatch>;

/** A batched run's work: how much of it has been submitted, and the provider's batches that have yet to end. */
const BatchJob = z.object({
  run_id: z.int(),
  epoch: z.int(),
  work_key: z.string(),
  next: z.int(),
  open: z.array(OpenBatch),
  created_at: z.number(),
  /** Turns in a row that failed. */
  failures: z.int(),
  leases: z.int(),
});
export type BatchJob = z.infer<typeof BatchJob>;

export function batchJobId({ id, epoch }: Pick<Run, "id" | "epoch">): string {
  return `${id}#${epoch}`;
}

function jobKey(id: string): Key {
  return { pk: `BATCH_JOB#${id}`, sk: "-" };
}

/** Leaves a job that is already there as it is. */
export async function createBatchJob({ table }: Store, run: Run, workKey: string): Promise<void> {
  const job = { run_id: run.id, epoch: run.epoch, work_key: workKey, next: 0, open: [], created_at: Date.now() };
  const fresh = { ...job, failures: 0, leases: 0 } satisfies BatchJob;
  await table.putIfAbsent({ ...jobKey(batchJobId(run)), ...fresh, held_until: 0, expires_at: expiresInDays(30) });
}

export async function findBatchJob({ table }: Store, id: string): Promise<BatchJob | null> {
  const item = await table.get(jobKey(id));
  return item && BatchJob.parse(item);
}

/** Null while another worker has it, or before its next poll is due. So duplicate messages die out. */
export async function leaseBatchJob({ table }: Store, id: string, until: number): Promise<BatchJob | null> {
  const item = await table.update(jobKey(id), {
    set: ["held_until = :until"],
    add: ["leases :one"],
    condition: "held_until <= :now",
    values: { until, one: 1, now: Date.now() },
  });
  return item && BatchJob.parse(item);
}

async function changeLeased({ table }: Store, job: BatchJob, set: string[], heldUntil: number): Promise<boolean> {
  const item = await table.update(jobKey(batchJobId({ id: job.run_id, epoch: job.epoch })), {
    set: [...set, "held_until = :heldUntil"],
    condition: "leases = :leases",
    values: { ...job, heldUntil },
  });
  return item !== null;
}

export async function renewBatchJob(store: Store, job: BatchJob, heldUntil: number): Promise<void> {
  await changeLeased(store, job, [], heldUntil);
}

/** False when the lease was lost. */
export function saveBatchJob(store: Store, job: BatchJob, heldUntil: number): Promise<boolean> {
  return changeLeased(store, job, ["#next = :next", "#open = :open", "#failures = :failures"], heldUntil);
}
