import { datasetOfRun } from "../catalog/lookup.ts";
import type { Dataset } from "../datasets/dataset.ts";
import { loadAttempts } from "../evidence/load.ts";
import { againstCurrentLabels } from "../history/run-results.ts";
import { findCase } from "../pipelines/index.ts";
import { afterHalt, type Execution } from "../runs/execution.ts";
import type { Run } from "../runs/run.ts";
import { getExecution } from "../store/executions.ts";
import { assertNotPruned } from "../store/pruned.ts";
import { getRunOfExecution } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { buildTrace } from "./build.ts";
import type { Trace } from "./trace.ts";

export async function loadTrace(store: Store, run: Run, dataset: Dataset, execution: Execution): Promise<Trace> {
  const attempts = await loadAttempts(store, execution);
  const entry = findCase(dataset, execution.case_id);
  const checks = entry && "checks" in entry ? entry.checks : [];
  return buildTrace({ run, execution, attempts, checks });
}

export async function getTrace(store: Store, executionId: number): Promise<Trace> {
  const run = await getRunOfExecution(store, executionId);
  const [{ dataset }, execution] = await Promise.all([datasetOfRun(store, run), getExecution(store, run, executionId)]);
  assertNotPruned(execution);
  const result = await againstCurrentLabels(store, dataset, afterHalt(execution, run), execution.output);
  return loadTrace(store, run, dataset, { ...execution, ...result });
}
