import { memoize } from "../collections.ts";
import { singleFlight } from "../concurrency.ts";
import { getRun } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import type { Run } from "./run.ts";

const reads = memoize((_store: Store) => singleFlight<number, Run>());

/** The messages of one batch mostly belong to one run, and share one read of it. */
export function readRun(store: Store, id: number): Promise<Run> {
  return reads(store)(id, () => getRun(store, id));
}
