import { z } from "zod";
import { findBaselineSide, requireBaseline } from "../baselines/results.ts";
import { type CurrentDataset, loadEntry } from "../catalog/lookup.ts";
import { requireEntry } from "../datasets/names.ts";
import { BadInputError } from "../errors.ts";
import { describeLeftOut, poolsOfExperiment, resultsOfPool } from "../experiments/pool.ts";
import { getCatalog } from "../store/catalog.ts";
import type { Store } from "../store/store.ts";
import { Tolerance, type Verdict } from "../verdicts/verdict.ts";
import { compareStoredSides, type StoredSide, type StoredSides } from "./compare-stored.ts";
import { getRunConfig } from "./dataset-config.ts";
import { type Reference, ReferenceText, resolveReference, runsOfReference } from "./reference.ts";
import { resultsOfRun } from "./run-results.ts";
import { resultsOfVersion } from "./version-results.ts";

export const VerdictRequest = z.object({
  baseline: ReferenceText,
  candidate: ReferenceText,
  dataset: z.string().optional().describe("By default, every dataset that both sides have."),
  tolerance: Tolerance.unwrap().optional(),
});
export type VerdictRequest = z.infer<typeof VerdictRequest>;

/** By dataset name. A side is read only once the other reference is known to have that dataset too. */
type SideReaders = Map<string, (current: CurrentDataset) => Promise<StoredSide | null>>;

async function readersOf(store: Store, reference: Reference): Promise<SideReaders> {
  const readers: SideReaders = new Map();
  if (reference.kind === "baseline") {
    const parts = await requireBaseline(store);
    for (const part of parts) readers.set(part.dataset, ({ dataset }) => findBaselineSide(store, parts, dataset));
  } else if (reference.kind === "experiment") {
    for (const pool of await poolsOfExperiment(store, reference.name)) {
      const facts = { config: pool.config, runs: pool.runs, warnings: describeLeftOut(pool) };
      readers.set(pool.latest.dataset, async () => ({ ...facts, results: await resultsOfPool(store, pool) }));
    }
  } else {
    for (const run of await runsOfReference(store, reference)) {
      readers.set(run.dataset, async (current) => {
        const config = await getRunConfig(store, run);
        if (reference.kind === "run") return { config, runs: [run], results: await resultsOfRun(store, run, current) };
        const { results, runs } = await resultsOfVersion(store, current, reference.version);
        if (reference.replicate === null) return { config, runs, results };
        return { config, results: results.filter(({ replicate }) => replicate === reference.replicate) };
      });
    }
  }
  return readers;
}

async function open(store: Store, text: string): Promise<{ label: string; readers: SideReaders; summary: string }> {
  const reference = await resolveReference(store, text);
  const readers = await readersOf(store, reference);
  const summary = `${reference.label} has ${[...readers.keys()].join(", ") || "no runs"}`;
  return { label: reference.label, readers, summary };
}

/** The verdict on any two of: a run, a version, an experiment and the baseline. No model is called. */
export async function compareReferences(store: Store, request: VerdictRequest): Promise<Verdict> {
  const [catalog, before, after] = await Promise.all([
    getCatalog(store),
    open(store, request.baseline),
    open(store, request.candidate),
  ]);
  const entries = request.dataset === undefined ? catalog.datasets : [requireEntry(catalog, request.dataset)];
  const sides = entries.map(async (entry): Promise<StoredSides[]> => {
    const [readBaseline, readCandidate] = [before.readers.get(entry.name), after.readers.get(entry.name)];
    if (!readBaseline || !readCandidate) return [];
    const current = await loadEntry(store, entry);
    const [baseline, candidate] = await Promise.all([readBaseline(current), readCandidate(current)]);
    return baseline && candidate ? [{ current, baseline, candidate }] : [];
  });
  const datasets = (await Promise.all(sides)).flat();
  if (datasets.length === 0) {
    const wanted = request.dataset ?? "a dataset";
    throw new BadInputError(`Both sides must have run ${wanted}, but ${before.summary}, and ${after.summary}`);
  }
  const labels = { baseline: before.label, candidate: after.label };
  const isAgainstBaseline = request.baseline === "baseline";
  return compareStoredSides(store, { labels, datasets, tolerance: request.tolerance, isAgainstBaseline });
}
