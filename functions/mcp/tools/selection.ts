import { z } from "zod";
import { datasetOfRun } from "../../../shared/catalog/lookup.ts";
import { unique } from "../../../shared/collections.ts";
import type { Dataset } from "../../../shared/datasets/dataset.ts";
import { NotFoundError } from "../../../shared/errors.ts";
import { ReferenceText, resolveReference, runsOfReference } from "../../../shared/history/reference.ts";
import { resultsOfRun } from "../../../shared/history/run-results.ts";
import type { Run } from "../../../shared/runs/run.ts";
import { scoresOf } from "../../../shared/scoring/coverage.ts";
import { METRICS } from "../../../shared/scoring/metrics.ts";
import type { Result } from "../../../shared/scoring/result.ts";
import { eachRun } from "../../../shared/store/runs.ts";
import type { Store } from "../../../shared/store/store.ts";

export const RunLabel = z
  .preprocess((value) => (typeof value === "number" ? String(value) : value), ReferenceText)
  .describe(
    "run:7 (a run id), v12 or 12 (the latest run of config version 12), v12a (its first replicate), or an experiment.",
  );

/** How a run label was read. */
export const Selected = z.object({
  run: z.string(),
  note: z.string().optional(),
  run_ids: z.array(z.int()),
  config_version: z.int().nullable().describe("Null when the runs have different versions."),
  run_index: z.int().nullable().describe("The one replicate that the label names, from 0: v12a is 0."),
});

export interface DatasetResults {
  dataset: Dataset;
  results: Result[];
}

interface Selection {
  selected: z.infer<typeof Selected>;
  runs: Run[];
  datasets: DatasetResults[];
}

interface Scope {
  subagent?: string;
  /** Takes a version to mean all its runs, newest first, and not only the latest. */
  withEarlierRuns?: boolean;
}

/** The runs that a label names, and their results against today's labels. */
export async function selectRuns(
  store: Store,
  label: string,
  { subagent, withEarlierRuns }: Scope,
): Promise<Selection> {
  const reference = await resolveReference(store, label, "version");
  const named = await runsOfReference(store, reference, subagent);
  const runsOfVersion = ({ dataset, config_version }: Run): Promise<Run[]> =>
    Array.fromAsync(eachRun(store, { dataset, config_version }));
  const runs =
    withEarlierRuns && reference.kind === "version" ? (await Promise.all(named.map(runsOfVersion))).flat() : named;
  if (runs.length === 0) {
    const ofDataset = subagent ? ` of ${subagent}` : "";
    throw new NotFoundError(`${reference.label} has no run${ofDataset}; list_eval_runs shows what has run`);
  }
  const replicate = reference.kind === "version" ? reference.replicate : null;
  const datasets = await Promise.all(
    [...Map.groupBy(runs, ({ dataset }) => dataset).values()].map(async (group) => {
      const current = await datasetOfRun(store, group[0] as Run);
      const results = (await Promise.all(group.map((run) => resultsOfRun(store, run, current)))).flat();
      return {
        dataset: current.dataset,
        results: results.filter((each) => each.replicate === (replicate ?? each.replicate)),
      };
    }),
  );
  if (replicate !== null && datasets.every(({ results }) => results.length === 0)) {
    throw new NotFoundError(`${reference.label} names replicate ${replicate}, and the run has fewer`);
  }
  const [version = null, ...others] = unique(runs.map(({ config_version }) => config_version));
  const isBareNumber = reference.kind === "version" && /^\d+$/.test(label);
  const selected = {
    run: label,
    ...(isBareNumber && { note: `Read as config version ${label}. For the run with that id, write run:${label}.` }),
    run_ids: runs.map(({ id }) => id),
    config_version: others.length === 0 ? version : null,
    run_index: replicate && replicate - 1,
  };
  return { selected, runs, datasets };
}

export function isFlawless(result: Result): boolean {
  const scores = scoresOf(result);
  return scores !== null && METRICS.correct(scores) === 1;
}
