import { z } from "zod";
import type { CurrentDataset } from "../catalog/lookup.ts";
import type { Case, Dataset } from "../datasets/dataset.ts";
import { findCase, fingerprintsOf, hashFormat1Input, pipelineOf } from "../pipelines/index.ts";
import { subjectOf } from "../runs/context.ts";
import { afterHalt, StampedResult } from "../runs/execution.ts";
import type { Run } from "../runs/run.ts";
import { getDataset } from "../store/catalog.ts";
import { eachExecution } from "../store/executions.ts";
import { getRun, updateRun } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { NOT_STORED } from "../verdicts/sides.ts";

const Summary = z.array(StampedResult);

function standing(dataset: Dataset, result: StampedResult): "current" | "relabelled" | "stale" {
  const entry = findCase(dataset, result.case_id);
  if (!entry || result.input_hash === null) return "current";
  const { input_hash, labels_hash } = fingerprintsOf(dataset, entry);
  if (input_hash !== result.input_hash) return "stale";
  return labels_hash === result.labels_hash || !result.scores ? "current" : "relabelled";
}

function findFormat1Case(dataset: Dataset, { case_id, input_hash }: StampedResult): Case | undefined {
  const entry = dataset.kind === "extraction" ? findCase(dataset, case_id) : undefined;
  const isMismatch = entry && input_hash !== fingerprintsOf(dataset, entry).input_hash;
  return isMismatch && input_hash === hashFormat1Input(entry) ? entry : undefined;
}

/** Adds the title to a hash of format 1. A run's own dataset has it; a baseline has none, and is given today's. */
async function migrateInputHash(store: Store, dataset: Dataset, result: StampedResult): Promise<StampedResult> {
  const entry = findFormat1Case(dataset, result);
  if (!entry) return result;
  const source =
    result.run_id === NOT_STORED ? dataset : await getDataset(store, (await getRun(store, result.run_id)).dataset_key);
  return { ...result, input_hash: fingerprintsOf(source, findCase(source, entry.id) ?? entry).input_hash };
}

/** A result against today's labels: scored again from its output if they changed, or marked stale if its case did. */
export async function againstCurrentLabels(
  store: Store,
  dataset: Dataset,
  stored: StampedResult,
  output: unknown,
): Promise<StampedResult> {
  const result = await migrateInputHash(store, dataset, stored);
  const now = standing(dataset, result);
  if (now !== "relabelled") return { ...result, stale: now === "stale" };
  const subject = await subjectOf(store, dataset, result.case_id);
  const scores = pipelineOf(dataset).score(dataset, subject, output, result.target);
  return { ...result, ...fingerprintsOf(dataset, subject.case), scores, stale: false };
}

async function fromExecutions(store: Store, run: Run, dataset: Dataset): Promise<StampedResult[]> {
  const results: StampedResult[] = [];
  for await (const execution of eachExecution(store, run)) {
    const result = StampedResult.parse(afterHalt(execution, run));
    results.push(await againstCurrentLabels(store, dataset, result, execution.output));
  }
  return results;
}

async function fromSummary(
  store: Store,
  run: Run,
  summaryKey: string,
  current: CurrentDataset,
): Promise<StampedResult[]> {
  const stored = await store.bucket.getDocument(summaryKey, Summary);
  const isUpToDate = (result: StampedResult): boolean =>
    standing(current.dataset, result) === (result.stale ? "stale" : "current") &&
    !findFormat1Case(current.dataset, result);
  if (stored.every(isUpToDate)) return stored;

  const results = await fromExecutions(store, run, current.dataset);
  const key = await store.bucket.putDocument("summaries", results);
  await updateRun(store, run.id, { summary_key: key }, { epoch: run.epoch, summary_key: summaryKey });
  return results;
}

/** A run's results against today's labels, without the cases that have left the dataset. No model is called. */
export async function resultsOfRun(store: Store, run: Run, current: CurrentDataset): Promise<StampedResult[]> {
  const results = run.summary_key
    ? await fromSummary(store, run, run.summary_key, current)
    : await fromExecutions(store, run, current.dataset);
  return results.filter(({ case_id }) => findCase(current.dataset, case_id));
}
