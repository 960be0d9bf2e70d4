import { z } from "zod";
import { Run } from "../runs/run.ts";
import type { Store } from "./store.ts";
import { type Key, sortKey } from "./table.ts";

/** Written before the run itself and removed last, so that the sweep can finish whatever happened in between. */
const ActiveRun = z.object({ run: Run, marked_at: z.number(), swept_progress: z.int().optional() });
export type ActiveRun = z.infer<typeof ActiveRun>;

function activeKey(run: Run): Key {
  return { pk: "ACTIVE_RUNS", sk: `${sortKey(run.id)}#${run.epoch}` };
}

export function markActive({ table }: Store, run: Run): Promise<void> {
  return table.put({ ...activeKey(run), run, marked_at: Date.now() });
}

export async function markSwept({ table }: Store, run: Run): Promise<void> {
  await table.update(activeKey(run), {
    set: ["swept_progress = :progress"],
    condition: "attribute_exists(pk)",
    values: { progress: run.progress },
  });
}

export function markInactive({ table }: Store, run: Run): Promise<void> {
  return table.delete(activeKey(run));
}

export async function listActiveRuns({ table }: Store): Promise<ActiveRun[]> {
  return (await table.query("ACTIVE_RUNS")).map((item) => ActiveRun.parse(item));
}
