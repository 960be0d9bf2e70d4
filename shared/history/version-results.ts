import { z } from "zod";
import type { CurrentDataset } from "../catalog/lookup.ts";
import { memoize } from "../collections.ts";
import type { Dataset } from "../datasets/dataset.ts";
import { contentHash } from "../hash.ts";
import { fingerprintsOf } from "../pipelines/index.ts";
import type { Run } from "../runs/run.ts";
import { Aggregate, aggregateResults } from "../scoring/aggregate.ts";
import { groupByCase } from "../scoring/coverage.ts";
import type { Result } from "../scoring/result.ts";
import { getLatestTime, isTerminal } from "../scoring/result.ts";
import { getDatasetVersion, listResumedRunIds, saveFigures } from "../store/dataset-versions.ts";
import { eachRun, getRun } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { isEvidence } from "../verdicts/signals.ts";
import { resultsOfRun } from "./run-results.ts";

export const VersionAggregate = Aggregate.extend({
  config_version: z.int(),
  provider: z.string(),
  model: z.string(),
  run_ids: z.array(z.int()).describe("The runs that the figures come from, newest first."),
  last_run_at: z.iso.datetime().nullable(),
});
export type VersionAggregate = z.infer<typeof VersionAggregate>;

/** Changes with any case, label or scorer. */
const labelsStamp = memoize((dataset: Dataset) =>
  contentHash(dataset.cases.map((entry) => [entry.id, fingerprintsOf(dataset, entry)])),
);

const PRECEDENCE = { cancelled: 0, noEvidence: 1, evidence: 2 };

/** A run that is still under way ranks with evidence, so that its cells show as pending. */
function getPrecedence(replicates: Result[]): number {
  if (replicates.some((result) => isEvidence(result) || !isTerminal(result))) return PRECEDENCE.evidence;
  const isCancelled = replicates.every(({ failure }) => failure?.reason === "cancelled");
  return isCancelled ? PRECEDENCE.cancelled : PRECEDENCE.noEvidence;
}

function supersedes(replicates: Result[], chosen: Result[] | undefined): boolean {
  if (!chosen) return true;
  const difference = getPrecedence(replicates) - getPrecedence(chosen);
  return difference === 0 ? getLatestTime(replicates) > getLatestTime(chosen) : difference > 0;
}

/** Each case's latest evidence under the version. A run that got none for a case does not hide an earlier one. */
export async function resultsOfVersion(
  store: Store,
  current: CurrentDataset,
  version: number,
): Promise<{ results: Result[]; runs: Run[] }> {
  const { name, cases } = current.dataset;
  const latest = new Map<string, Result[]>();
  const runs: Run[] = [];
  async function addRun(run: Run): Promise<void> {
    runs.push(run);
    for (const [id, replicates] of groupByCase(await resultsOfRun(store, run, current))) {
      if (supersedes(replicates, latest.get(id))) latest.set(id, replicates);
    }
  }
  for await (const run of eachRun(store, { dataset: name, config_version: version })) {
    await addRun(run);
    if (latest.size === cases.length && latest.values().every((each) => getPrecedence(each) === PRECEDENCE.evidence))
      break;
  }
  const oldestRead = runs.at(-1);
  for (const id of (await listResumedRunIds(store, name, version)).sort((a, b) => b - a)) {
    if (!oldestRead || id >= oldestRead.id) continue;
    const run = await getRun(store, id);
    if (run.finished_at === null || run.finished_at > oldestRead.created_at) await addRun(run);
  }
  const results = cases.flatMap(({ id }) => latest.get(id) ?? []);
  const used = new Set(results.map(({ run_id }) => run_id));
  return { results, runs: runs.filter(({ id }) => used.has(id)) };
}

/** Stored once its runs have finished, and worked out again when they or the labels change. */
export async function aggregateOfVersion(
  store: Store,
  current: CurrentDataset,
  version: number,
): Promise<VersionAggregate> {
  const { name, cases } = current.dataset;
  const { revision, figures, provider, model } = await getDatasetVersion(store, name, version);
  const stamp = `${revision} ${labelsStamp(current.dataset)}`;
  const stored = figures?.stamp === stamp ? VersionAggregate.safeParse(JSON.parse(figures.json)).data : undefined;
  if (stored) return stored;

  const { results, runs } = await resultsOfVersion(store, current, version);
  const aggregate = {
    config_version: version,
    provider,
    model,
    run_ids: runs.map(({ id }) => id),
    last_run_at: runs[0]?.created_at ?? null,
    ...aggregateResults(results, cases.length),
  };
  if (runs.every(({ state }) => state === "finished")) {
    await saveFigures(store, name, version, { stamp, json: JSON.stringify(aggregate) });
  }
  return aggregate;
}
