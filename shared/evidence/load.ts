import pMap from "p-map";
import { datasetOfRun } from "../catalog/lookup.ts";
import type { ConfigVersion } from "../config/agent.ts";
import type { Dataset } from "../datasets/dataset.ts";
import { findEntry, namesOf } from "../datasets/names.ts";
import { BadInputError } from "../errors.ts";
import { againstCurrentLabels } from "../history/run-results.ts";
import { findCase } from "../pipelines/index.ts";
import type { Subject } from "../pipelines/pipeline.ts";
import { subjectOf } from "../runs/context.ts";
import { type Attempt, afterHalt, type Execution, type StampedResult } from "../runs/execution.ts";
import type { Run } from "../runs/run.ts";
import { findAttempt } from "../store/attempts.ts";
import { getDataset } from "../store/catalog.ts";
import { getExecution } from "../store/executions.ts";
import { assertNotPruned } from "../store/pruned.ts";
import { getRunOfExecution } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { getVersion } from "../store/versions.ts";
import { reclipOutput } from "./reclip.ts";

const READS_AT_ONCE = 8;

/** All that is stored about one execution, with the dataset and config of its day. */
export interface Evidence {
  run: Run;
  execution: Execution;
  dataset: Dataset;
  subject: Subject;
  config: ConfigVersion;
  attempts: Attempt[];
}

export async function loadAttempts(store: Store, { execution_id, attempts }: Execution): Promise<Attempt[]> {
  const numbers = Array.from({ length: attempts }, (_, index) => index + 1);
  const found = await pMap(numbers, (number) => findAttempt(store, execution_id, number), {
    concurrency: READS_AT_ONCE,
  });
  return found.filter((attempt) => attempt !== null);
}

/** `knownRun` saves a look-up. */
export async function loadEvidence(store: Store, executionId: number, knownRun?: Run): Promise<Evidence> {
  const run = knownRun ?? (await getRunOfExecution(store, executionId));
  const [execution, dataset, config] = await Promise.all([
    getExecution(store, run, executionId),
    getDataset(store, run.dataset_key),
    getVersion(store, run.config_version),
  ]);
  assertNotPruned(execution);
  const [subject, attempts] = await Promise.all([
    subjectOf(store, dataset, execution.case_id),
    loadAttempts(store, execution),
  ]);
  const output = reclipOutput(execution.output, attempts);
  return { run, execution: afterHalt({ ...execution, output }, run), dataset, subject, config, attempts };
}

/** Against today's labels; a case that has left its dataset keeps those of its day. */
export async function currentResult(
  store: Store,
  { run, execution, dataset: ofItsDay }: Evidence,
): Promise<{ dataset: Dataset; result: StampedResult }> {
  const { dataset: today } = await datasetOfRun(store, run);
  const dataset = today.kind === ofItsDay.kind && findCase(today, execution.case_id) ? today : ofItsDay;
  return { dataset, result: await againstCurrentLabels(store, dataset, execution, execution.output) };
}

/** The call whose reply was scored, or else the last that was tried. */
export function lastTargetAttempt<Each extends Pick<Attempt, "role">>(attempts: Each[]): Each | undefined {
  return attempts.findLast(({ role }) => role === "target");
}

/** A team's own agent has no name in our config, so it goes by its dataset's. */
export function agentLabelOf(dataset: Dataset): string {
  return namesOf(dataset).agent ?? dataset.name;
}

/** The id alone names an execution. A caller that also names an agent is told when the two disagree. */
export function assertAgent({ dataset, execution }: Evidence, agentName: string | undefined): void {
  if (agentName === undefined || findEntry({ datasets: [namesOf(dataset)] }, agentName)) return;
  const id = execution.execution_id;
  throw new BadInputError(`agent_name: execution ${id} is of ${agentLabelOf(dataset)}, not of ${agentName}`);
}
