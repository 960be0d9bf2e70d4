import { z } from "zod";
import { getCurrentDataset, loadEntry } from "../catalog/lookup.ts";
import { unique } from "../collections.ts";
import { findCase, fingerprintsOf } from "../pipelines/index.ts";
import { StampedResult } from "../runs/execution.ts";
import type { Services } from "../services.ts";
import { getCatalog } from "../store/catalog.ts";
import { listRuns } from "../store/runs.ts";
import { resultsOfRun } from "./run-results.ts";
import { aggregateOfVersion } from "./version-results.ts";

const SURVEYED_RUNS = 50;
const RUNS_PER_TASK = 10;

export const Rescore = z.object({
  subagent: z.string(),
  applied: z.boolean(),
  runs_checked: z.int().describe(`The latest, up to ${SURVEYED_RUNS}. Applying covers every run.`),
  outdated_results: z.int().describe("In those runs: stored scores from before a change of labels or scorer."),
  message: z.string(),
});
export type Rescore = z.infer<typeof Rescore>;

/** Every read scores against today's labels anyway. Applying does that work now, so that no later read waits for it. */
export async function rescoreDataset(services: Services, name: string, apply: boolean): Promise<Rescore> {
  const { dataset } = await getCurrentDataset(services, name);
  const isOutdated = ({ case_id, scores, input_hash, labels_hash }: StampedResult): boolean => {
    const entry = findCase(dataset, case_id);
    const today = scores && entry && fingerprintsOf(dataset, entry);
    return today?.input_hash === input_hash && today.labels_hash !== labels_hash;
  };
  const runs = await listRuns(services, { dataset: dataset.name }, { limit: SURVEYED_RUNS });
  const summaries = await Promise.all(
    runs.map(({ summary_key: key }) => (key ? services.bucket.getDocument(key, z.array(StampedResult)) : [])),
  );
  if (apply) await services.queue.send({ kind: "rescore", id: dataset.name });
  return {
    subagent: dataset.name,
    applied: apply,
    runs_checked: runs.length,
    outdated_results: summaries.flat().filter(isOutdated).length,
    message: apply
      ? "Queued: every run is being scored against today's labels, with no model call"
      : "Nothing was written; add apply=true to store today's scores now, in place of at each run's next read",
  };
}

/** `id` is a dataset's name, and after a space the run to go on below. A long history is a chain of these tasks. */
export async function runRescoreTask(services: Services, id: string): Promise<void> {
  const [name, cursor] = id.split(" ");
  const entry = (await getCatalog(services)).datasets.find((each) => each.name === name);
  if (!entry) return;
  const current = await loadEntry(services, entry);
  const page = { before: cursor === undefined ? undefined : Number(cursor), limit: RUNS_PER_TASK };
  const runs = await listRuns(services, { dataset: entry.name }, page);
  for (const run of runs) await resultsOfRun(services, run, current);
  for (const version of unique(runs.map((run) => run.config_version))) {
    await aggregateOfVersion(services, current, version);
  }
  const last = runs[RUNS_PER_TASK - 1];
  if (last) await services.queue.send({ kind: "rescore", id: `${entry.name} ${last.id}` });
}
