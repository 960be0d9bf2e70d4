import type { Dataset } from "../datasets/dataset.ts";
import { ConflictError } from "../errors.ts";
import { describeLeftOut, type Pool, poolsOfExperiment } from "../experiments/pool.ts";
import { againstCurrentLabels } from "../history/run-results.ts";
import { findCase, fingerprintsOf } from "../pipelines/index.ts";
import { afterHalt, type Execution } from "../runs/execution.ts";
import type { Run } from "../runs/run.ts";
import { isResumable } from "../runs/start.ts";
import { isUngraded } from "../scoring/coverage.ts";
import { totalsOf } from "../scoring/totals.ts";
import { eachExecution } from "../store/executions.ts";
import type { Store } from "../store/store.ts";
import { BASELINE_REPLICATES } from "../verdicts/confirmation.ts";
import {
  BASELINE_FORMAT,
  type Baseline,
  type BaselineCase,
  BaselineReplicate,
  type DatasetBaseline,
} from "./baseline.ts";

/** Cases added through the API are not in git, so a committed file cannot speak for them. */
function committedCases({ cases }: Dataset): Dataset["cases"][number][] {
  return cases.filter((entry) => !("source" in entry) || entry.source !== "api");
}

async function evidenceOf(store: Store, run: Run, dataset: Dataset): Promise<Execution[]> {
  const where = `Run ${run.id} (${run.dataset})`;
  if (run.state !== "finished") throw new ConflictError(`${where} has not finished; capture once it has`);
  const wanted = new Set(committedCases(dataset).map(({ id }) => id));
  const evidence: Execution[] = [];
  for await (const stored of eachExecution(store, run)) {
    if (!wanted.has(stored.case_id)) continue;
    const execution = afterHalt(stored, run);
    if (isResumable(execution)) {
      const cause = `an infrastructure failure (${execution.failure?.reason ?? "not run"}) on ${execution.case_id}`;
      throw new ConflictError(
        `${where} has ${cause}; retry it with \`plumbline resume ${run.id}\`, or run again under a new name`,
      );
    }
    const result = await againstCurrentLabels(store, dataset, execution, execution.output);
    if (!result.stale) evidence.push({ ...execution, ...result });
  }
  return evidence;
}

function replicateOf({ target, judge, ...execution }: Execution): BaselineReplicate {
  return BaselineReplicate.parse({ ...execution, target: target ?? undefined, judge: judge ?? undefined });
}

function casesOf(dataset: Dataset, evidence: Execution[]): BaselineCase[] {
  const byCase = Map.groupBy(evidence, ({ case_id }) => case_id);
  return [...byCase.keys()].sort().flatMap((case_id) => {
    const [entry, replicates = []] = [findCase(dataset, case_id), byCase.get(case_id)];
    return entry ? [{ case_id, ...fingerprintsOf(dataset, entry), replicates: replicates.map(replicateOf) }] : [];
  });
}

async function capturePool(
  store: Store,
  pool: Pool,
  experiment: string,
  gitCommit: string | null,
): Promise<DatasetBaseline> {
  const { current, runs, latest, config } = pool;
  const evidence: Execution[][] = [];
  for (const run of runs) evidence.push(await evidenceOf(store, run, current.dataset));
  return {
    experiment,
    ran_at: latest.finished_at ?? latest.created_at,
    git_commit: gitCommit,
    provider: latest.provider,
    model: latest.model,
    totals: totalsOf(evidence.flat()),
    config,
    cases: casesOf(current.dataset, evidence.flat()),
  };
}

function warningsFor(pool: Pool, { cases }: DatasetBaseline): string[] {
  const { dataset } = pool.current;
  const total = committedCases(dataset).length;
  const thin = cases.filter(({ replicates }) => replicates.length < BASELINE_REPLICATES).length;
  const partly = `${dataset.name}: only ${cases.length} of its ${total} cases have a current result; the gate cannot guard the rest.`;
  const thinly = `${dataset.name}: ${thin} cases have fewer than ${BASELINE_REPLICATES} replicates; use --runs ${BASELINE_REPLICATES} to tell flakes from regressions.`;
  const ungraded = cases.filter(({ replicates }) =>
    isUngraded(replicates.flatMap((each) => ("scores" in each ? each.scores : []))),
  ).length;
  const blindly = `${dataset.name}: the judge gave no score on ${ungraded} cases, so the gate cannot guard their answer quality.`;
  return [
    ...describeLeftOut(pool),
    ...(cases.length < total ? [partly] : []),
    ...(thin > 0 ? [thinly] : []),
    ...(ungraded > 0 ? [blindly] : []),
  ];
}

/** Holds only the datasets that the experiment ran. It stores nothing: the caller merges it into the file. */
export async function captureBaseline(
  store: Store,
  experiment: string,
  { gitCommit = null, dataset }: { gitCommit?: string | null; dataset?: string },
): Promise<{ baseline: Baseline; warnings: string[] }> {
  const parts: [string, DatasetBaseline][] = [];
  const warnings: string[] = [];
  for (const pool of await poolsOfExperiment(store, experiment, dataset)) {
    const part = await capturePool(store, pool, experiment, gitCommit);
    if (part.cases.length > 0) parts.push([pool.current.dataset.name, part]);
    warnings.push(...warningsFor(pool, part));
  }
  if (parts.length === 0) {
    throw new ConflictError(`Experiment ${experiment} has no current result for a case in config; run it again`);
  }
  return { baseline: { format_version: BASELINE_FORMAT, datasets: Object.fromEntries(parts) }, warnings };
}
