import { z } from "zod";
import { type BaselineSide, findBaselineSide } from "../baselines/results.ts";
import { compareStoredSides } from "../history/compare-stored.ts";
import { mean } from "../numbers.ts";
import type { Run } from "../runs/run.ts";
import { Aggregate, aggregateResults } from "../scoring/aggregate.ts";
import { standingOf } from "../scoring/coverage.ts";
import type { Result } from "../scoring/result.ts";
import { Totals, totalsOf } from "../scoring/totals.ts";
import { getImportedBaseline } from "../store/baselines.ts";
import type { Store } from "../store/store.ts";
import { pairCases } from "../verdicts/sides.ts";
import { caseScore } from "../verdicts/signals.ts";
import { DatasetVerdict, Difference, Verdict } from "../verdicts/verdict.ts";
import { describeLeftOut, type Pool, poolsOfExperiment, resultsOfPool } from "./pool.ts";

const Figures = z.object({
  status: z.enum(["running", "incomplete", "completed"]).describe("Incomplete: resume has something to retry."),
  run_count: z.int(),
  score: z.number().nullable().describe("The mean case score, from 0 to 1, as in a verdict's total."),
  scored_cases: z.int(),
  failed_executions: z.int().describe("Of totals.executions. They are in no score, whatever the status."),
  totals: Totals,
});
type Figures = z.infer<typeof Figures>;

/** Every change is over the cases that both sides scored. */
const Deltas = Verdict.pick({
  counts: true,
  efficiency: true,
  with_failures: true,
  failure_rates: true,
  gates: true,
}).extend({ difference: Difference });
type Deltas = z.infer<typeof Deltas>;

const ExperimentDataset = Figures.extend({
  dataset: z.string(),
  kind: z.enum(["extraction", "assistant"]),
  config_version: z.int(),
  provider: z.string(),
  model: z.string(),
  run_ids: z.array(z.int()),
  left_out_run_ids: z.array(z.int()).describe("Runs under an earlier config, which are in no figure."),
  eval_set_total: z.int(),
  aggregate: Aggregate,
  baseline: Deltas.extend({
    metrics: DatasetVerdict.shape.metrics,
    totals: Totals.describe("The baseline's own, frozen at capture."),
  }).nullable(),
});
type ExperimentDataset = z.infer<typeof ExperimentDataset>;

export const Experiment = z.object({
  name: z.string(),
  overall: Figures.extend({ baseline: Deltas.nullable() }),
  datasets: z.array(ExperimentDataset),
  warnings: z.array(z.string()),
});
export type Experiment = z.infer<typeof Experiment>;

interface Part extends Pool {
  results: Result[];
  baseline: BaselineSide | null;
}

function statusOf(runs: Run[], results: Result[]): Figures["status"] {
  if (runs.some(({ state }) => state !== "finished")) return "running";
  return results.some((result) => standingOf(result) === "failed_infrastructure") ? "incomplete" : "completed";
}

function figuresOf(parts: Part[]): Figures {
  const [runs, results] = [parts.flatMap((part) => part.runs), parts.flatMap((part) => part.results)];
  const scores = parts
    .flatMap((part) => pairCases([], part.results))
    .flatMap((pair) => caseScore(pair.candidate, pair) ?? []);
  return {
    status: statusOf(runs, results),
    run_count: runs.length,
    score: mean(scores),
    scored_cases: scores.length,
    failed_executions: results.filter(({ status }) => status === "failed").length,
    totals: totalsOf(results),
  };
}

async function compareWithBaseline(store: Store, parts: Part[]): Promise<Verdict | null> {
  const datasets = parts.flatMap(({ current, baseline, results, runs, config }) =>
    baseline ? [{ current, baseline, candidate: { results, runs, config } }] : [],
  );
  if (datasets.length === 0) return null;
  const labels = { baseline: "baseline", candidate: "experiment" };
  return compareStoredSides(store, { labels, datasets, isAgainstBaseline: true });
}

function deltasOf({ overall, counts, efficiency, with_failures, failure_rates, gates }: Verdict): Deltas {
  return { difference: overall, counts, efficiency, with_failures, failure_rates, gates };
}

async function datasetOf(store: Store, part: Part): Promise<ExperimentDataset> {
  const { current, latest, runs, leftOut, results, baseline } = part;
  const { name, kind, cases } = current.dataset;
  const verdict = await compareWithBaseline(store, [part]);
  const metrics = verdict?.datasets.flatMap((each) => each.metrics) ?? [];
  return {
    dataset: name,
    kind,
    config_version: latest.config_version,
    provider: latest.provider,
    model: latest.model,
    ...figuresOf([part]),
    run_ids: runs.map(({ id }) => id),
    left_out_run_ids: leftOut.map(({ id }) => id),
    eval_set_total: cases.length,
    aggregate: aggregateResults(results, cases.length),
    baseline: verdict && baseline && { ...deltasOf(verdict), metrics, totals: baseline.totals },
  };
}

export async function getExperiment(store: Store, name: string): Promise<Experiment> {
  const [pools, imported] = await Promise.all([poolsOfExperiment(store, name), getImportedBaseline(store)]);
  const parts = await Promise.all(
    pools.map(async (pool) => ({
      ...pool,
      results: await resultsOfPool(store, pool),
      baseline: await findBaselineSide(store, imported.parts, pool.current.dataset),
    })),
  );
  const verdict = await compareWithBaseline(store, parts);
  return {
    name,
    overall: { ...figuresOf(parts), baseline: verdict && deltasOf(verdict) },
    datasets: await Promise.all(parts.map((part) => datasetOf(store, part))),
    warnings: [...pools.flatMap(describeLeftOut), ...(imported.fault ? [imported.fault] : [])],
  };
}
