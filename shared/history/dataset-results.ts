import type { CurrentDataset } from "../catalog/lookup.ts";
import type { Run } from "../runs/run.ts";
import type { Result } from "../scoring/result.ts";
import { eachRun, getRunOfExecution } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { resultsOfRun } from "./run-results.ts";

interface Filter {
  /** Only this run. */
  run?: Run;
  configVersion?: number;
  /** An execution id; the page holds earlier ones. */
  before?: number;
  limit: number;
}

/** A page of a dataset's whole history, newest first. */
export async function pageOfResults(
  store: Store,
  current: CurrentDataset,
  { run: only, configVersion, before, limit }: Filter,
): Promise<{ results: Result[]; nextBefore: number | null }> {
  const start = before === undefined || only ? undefined : (await getRunOfExecution(store, before)).id + 1;
  const runs = only ? [only] : eachRun(store, { dataset: current.dataset.name, config_version: configVersion }, start);
  let found: Result[] = [];
  for await (const run of runs) {
    const isCut = before !== undefined && (only || run.id + 1 === start);
    const results = (await resultsOfRun(store, run, current)).filter((each) => !isCut || each.execution_id < before);
    found = found.concat(results.reverse());
    if (found.length > limit) break;
  }
  const results = found.slice(0, limit);
  return { results, nextBefore: found.length > limit ? (results.at(-1)?.execution_id ?? null) : null };
}
