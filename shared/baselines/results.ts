import { z } from "zod";
import type { Dataset } from "../datasets/dataset.ts";
import { ConflictError, NotFoundError } from "../errors.ts";
import { againstCurrentLabels } from "../history/run-results.ts";
import { findCase, fingerprintsOf, hashFormat1Input } from "../pipelines/index.ts";
import type { StampedResult } from "../runs/execution.ts";
import { Aggregate, aggregateResults } from "../scoring/aggregate.ts";
import type { Result } from "../scoring/result.ts";
import { findDatasetBaseline, getImportedBaseline } from "../store/baselines.ts";
import type { Store } from "../store/store.ts";
import { NOT_STORED } from "../verdicts/sides.ts";
import { type BaselineCase, type BaselineReplicate, DatasetBaseline, type StoredBaseline } from "./baseline.ts";

const NAMED_CASES = 5;

/** One dataset's baseline against today's cases and labels. */
export interface BaselineSide extends Omit<DatasetBaseline, "cases"> {
  results: Result[];
  warnings: string[];
}

export const BaselineSummary = DatasetBaseline.omit({ cases: true, config: true }).extend({
  dataset: z.string(),
  warnings: z.array(z.string()).describe("Names its cases that have left the dataset."),
  aggregate: Aggregate.describe("Against today's labels."),
});
export type BaselineSummary = z.infer<typeof BaselineSummary>;

/** Gives today's id for a baseline's case: its own, or that of a case new to the baseline with the same input. */
function matcherFor(dataset: Dataset, cases: readonly BaselineCase[]): (entry: BaselineCase) => string | undefined {
  const known = new Set(cases.map(({ case_id }) => case_id));
  const unmatched = new Set(dataset.cases.filter(({ id }) => !known.has(id)));
  const byHash = Map.groupBy(unmatched, (entry) => fingerprintsOf(dataset, entry).input_hash);
  const byFormat1Hash = Map.groupBy(unmatched, hashFormat1Input);
  return ({ case_id, input_hash }) => {
    if (findCase(dataset, case_id)) return case_id;
    // A set's delete is true once, so each new case takes one of the baseline's.
    return (byHash.get(input_hash) ?? byFormat1Hash.get(input_hash))?.find((entry) => unmatched.delete(entry))?.id;
  };
}

function resultOf(
  { case_id, input_hash, labels_hash }: BaselineCase,
  replicate: BaselineReplicate,
  index: number,
  ranAt: string,
): StampedResult {
  return {
    execution_id: NOT_STORED,
    run_id: NOT_STORED,
    config_version: NOT_STORED,
    case_id,
    replicate: index + 1,
    status: replicate.status,
    failure: replicate.status === "failed" ? replicate.failure : null,
    skip_reason: replicate.status === "skipped" ? replicate.skip_reason : null,
    scores: replicate.status === "completed" ? replicate.scores : null,
    stale: false,
    reused: false,
    attempts: 1,
    warnings: [],
    target: replicate.target ?? null,
    judge: replicate.judge ?? null,
    created_at: ranAt,
    completed_at: ranAt,
    input_hash,
    labels_hash,
  };
}

function describeRemoved({ name }: Dataset, ids: readonly string[]): string {
  const more = ids.length > NAMED_CASES ? ` and ${ids.length - NAMED_CASES} more` : "";
  const named = ids.slice(0, NAMED_CASES).join(", ") + more;
  return `${name}: these cases of the baseline have left the dataset: ${named}. If that is meant, capture it again.`;
}

export async function baselineSideOf(
  store: Store,
  dataset: Dataset,
  { cases, ...facts }: DatasetBaseline,
): Promise<BaselineSide> {
  const results: Result[] = [];
  const removed: string[] = [];
  const match = matcherFor(dataset, cases);
  for (const entry of cases) {
    const id = match(entry);
    if (id === undefined) {
      removed.push(entry.case_id);
      continue;
    }
    for (const [index, replicate] of entry.replicates.entries()) {
      const result = resultOf({ ...entry, case_id: id }, replicate, index, facts.ran_at);
      const output = replicate.status === "completed" ? replicate.output : null;
      results.push(await againstCurrentLabels(store, dataset, result, output));
    }
  }
  return { ...facts, results, warnings: removed.length > 0 ? [describeRemoved(dataset, removed)] : [] };
}

export async function findBaselineSide(
  store: Store,
  parts: StoredBaseline,
  dataset: Dataset,
): Promise<BaselineSide | null> {
  const part = await findDatasetBaseline(store, parts, dataset.name);
  return part && baselineSideOf(store, dataset, part);
}

/** For whatever cannot go on without the imported baseline. */
export async function requireBaseline(store: Store): Promise<StoredBaseline> {
  const { parts, fault } = await getImportedBaseline(store);
  if (fault) throw new ConflictError(fault);
  if (parts.length > 0) return parts;
  throw new NotFoundError(
    "There is no baseline; make one with `plumbline run --runs 3 --name NAME`, " +
      "then `plumbline baseline capture --experiment-name NAME`",
  );
}

export function summariseBaseline(dataset: Dataset, { results, config: _, ...facts }: BaselineSide): BaselineSummary {
  const aggregate = aggregateResults(results, dataset.cases.length);
  return { dataset: dataset.name, ...facts, aggregate };
}
