import pMap from "p-map";
import { z } from "zod";
import { NotFoundError } from "../errors.ts";
import type { Run } from "../runs/run.ts";
import { findRun } from "./runs.ts";
import { expiresInDays, type Store } from "./store.ts";
import type { Key } from "./table.ts";

export const PruneTargets = z.array(z.strictObject({ dataset: z.string(), case_ids: z.array(z.string().min(1)) }));
export type PruneTargets = z.infer<typeof PruneTargets>;

export const Prune = z.object({
  id: z.int(),
  state: z.enum(["running", "finished", "failed"]),
  created_at: z.iso.datetime(),
});
export type Prune = z.infer<typeof Prune>;

const StoredPrune = Prune.extend({ targets_key: z.string() });
type StoredPrune = z.infer<typeof StoredPrune>;

const KEPT_DAYS = 30;
const PAGE_RUNS = 500;

function pruneKey(id: number): Key {
  return { pk: `PRUNE#${id}`, sk: "-" };
}

export function savePrune({ table }: Store, prune: StoredPrune): Promise<void> {
  return table.put({ ...pruneKey(prune.id), ...prune, expires_at: expiresInDays(KEPT_DAYS) });
}

export async function getPrune({ table }: Store, id: number): Promise<StoredPrune> {
  const item = await table.get(pruneKey(id));
  if (!item) throw new NotFoundError(`There is no prune ${id}`);
  return StoredPrune.parse(item);
}

/** Oldest first, with a gate's confirmation runs, which no other list holds. */
export async function* everyRun(store: Store): AsyncGenerator<Run> {
  let after: string | undefined;
  do {
    const items = await store.table.query("EXECUTION_RANGES", { after, limit: PAGE_RUNS });
    const runs = await pMap(items, ({ run_id }) => findRun(store, Number(run_id)), { concurrency: 32 });
    yield* runs.filter((run) => run !== null);
    after = items[PAGE_RUNS - 1]?.sk;
  } while (after);
}
