import { z } from "zod";
import { NotFoundError } from "../errors.ts";
import { type Execution, unstartedExecution } from "../runs/execution.ts";
import type { Run, Slot } from "../runs/run.ts";
import { executionKey } from "./executions.ts";
import type { Store } from "./store.ts";

/** A run's ids are consecutive, so a pruned execution keeps its place, under an id that no case can have. */
export const PRUNED_SLOT: Slot = { case_id: "", replicate: 0 };

const Overflow = z.object({ body_key: z.string().optional() });

export function isPruned({ case_id }: Pick<Slot, "case_id">): boolean {
  return case_id === PRUNED_SLOT.case_id;
}

export function assertNotPruned(execution: Execution): void {
  if (!isPruned(execution)) return;
  throw new NotFoundError(`Execution ${execution.execution_id} was pruned, after its case left the dataset`);
}

/** Leaves an empty row that has ended, which no resume takes up. Raising the lease shuts out a late writer. */
export async function blankExecution({ table, bucket }: Store, run: Run, executionId: number): Promise<void> {
  const blank = { ...unstartedExecution(run, executionId, PRUNED_SLOT), status: "skipped", skip_reason: "pruned" };
  const item = await table.update(executionKey(run.id, executionId), {
    set: ["#status = :status", "#body = :body", "held_until = :never"],
    add: ["leases :one"],
    values: { status: blank.status, body: JSON.stringify(blank), never: 0, one: 1 },
  });
  const { body_key } = Overflow.parse(item);
  if (body_key) await bucket.delete(body_key);
}
