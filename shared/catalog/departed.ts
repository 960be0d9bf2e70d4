import { z } from "zod";
import { findEntry } from "../datasets/names.ts";
import { NotFoundError } from "../errors.ts";
import { getAddedCases, getCatalog, getDataset, type PublishedCatalog } from "../store/catalog.ts";
import { isPruned } from "../store/pruned.ts";
import { everyRun } from "../store/prunes.ts";
import { getSlots } from "../store/runs.ts";
import type { Store } from "../store/store.ts";

/** The stored history of one dataset's cases that have left it. */
export const Departed = z.object({
  dataset: z.string(),
  in_config: z.boolean().describe("False when the whole dataset has left."),
  cases: z.array(z.object({ case_id: z.string(), executions: z.int() })),
  runs: z.int(),
  unfinished_run_ids: z.array(z.int()),
});
export type Departed = z.infer<typeof Departed>;

/** A URL that is listed without its article has not left, nor has an added case that waits for a judge. */
export async function presentIds(store: Store, catalog: PublishedCatalog, name: string): Promise<Set<string>> {
  const entry = catalog.datasets.find((each) => each.name === name);
  if (!entry) return new Set();
  const dataset = await getDataset(store, entry.key);
  const waiting = dataset.kind === "extraction" ? dataset.missing_fixtures : await getAddedCases(store, catalog, name);
  return new Set([...dataset.cases, ...waiting].map(({ id }) => id));
}

interface Tally {
  present: Set<string>;
  executions: Map<string, number>;
  runs: number;
  unfinished_run_ids: number[];
}

/** Reads every run of the named datasets, or of all of them. A name may be that of a dataset that has left. */
export async function findDeparted(store: Store, names?: string[]): Promise<Departed[]> {
  const catalog = await getCatalog(store);
  const wanted = names?.map((name) => findEntry(catalog, name)?.name ?? name);
  const tallies = new Map<string, Tally>();
  for await (const run of everyRun(store)) {
    if (wanted && !wanted.includes(run.dataset)) continue;
    const tally: Tally = tallies.get(run.dataset) ?? {
      present: await presentIds(store, catalog, run.dataset),
      executions: new Map(),
      runs: 0,
      unfinished_run_ids: [],
    };
    tallies.set(run.dataset, tally);
    const gone = (await getSlots(store, run)).filter((slot) => !isPruned(slot) && !tally.present.has(slot.case_id));
    if (gone.length === 0) continue;
    for (const { case_id } of gone) tally.executions.set(case_id, (tally.executions.get(case_id) ?? 0) + 1);
    tally.runs++;
    if (run.state !== "finished") tally.unfinished_run_ids.push(run.id);
  }

  const inConfig = (dataset: string): boolean => catalog.datasets.some(({ name }) => name === dataset);
  const unknown = wanted?.find((name) => !inConfig(name) && !tallies.has(name));
  if (unknown !== undefined) throw new NotFoundError(`No dataset "${unknown}" is in the config or has been run`);
  return [...tallies]
    .filter(([, { runs }]) => runs > 0)
    .map(([dataset, { executions, runs, unfinished_run_ids }]) => {
      const cases = [...executions].map(([case_id, count]) => ({ case_id, executions: count }));
      return { dataset, in_config: inConfig(dataset), cases, runs, unfinished_run_ids };
    });
}
