import { unique } from "../collections.ts";
import { parseInput } from "../errors.ts";
import { mean, sum } from "../numbers.ts";
import { coverageOf, groupByCase, standingOf } from "../scoring/coverage.ts";
import { METRICS, valuesOf } from "../scoring/metrics.ts";
import type { Result } from "../scoring/result.ts";
import { judgeCase } from "./case-verdict.ts";
import { diffSides } from "./config-diff.ts";
import { type ConfirmationPlan, planConfirmation } from "./confirmation.ts";
import { differenceOf } from "./difference.ts";
import { efficiencyOf } from "./efficiency.ts";
import { compareFailureRates } from "./failure-rates.ts";
import { pairedMeans, pairValues } from "./paired.ts";
import { usualSpreadOf } from "./shift.ts";
import { type CasePair, type DatasetSides, pairCases, type Side } from "./sides.ts";
import { caseScore, caseScoreWithFailures } from "./signals.ts";
import {
  type CaseVerdict,
  type ConfigChange,
  type DatasetVerdict,
  type Difference,
  Outcome,
  type OutcomeCounts,
  Tolerance,
  type Verdict,
} from "./verdict.ts";

export interface Comparison<Sides extends DatasetSides = DatasetSides> {
  /** What to call each side in a report. */
  labels: { baseline: string; candidate: string };
  datasets: readonly Sides[];
  tolerance?: number;
  /** A gate's own streak, for a comparison of its runs. By default it follows from the number of cases. */
  confirmAfter?: number;
}

const DATASET_METRICS = Object.entries({
  raw_mae: METRICS.absolute_error,
  precision: METRICS.precision,
  recall: METRICS.recall,
  f1: METRICS.f1,
  checklist: METRICS.checklist,
  passed: METRICS.passed,
  answer_quality: METRICS.answer_quality,
});

export function confirmationPlanFor(datasets: readonly DatasetSides[]): ConfirmationPlan {
  return planConfirmation(sum(datasets.map(({ baseline }) => groupByCase(baseline.results).size)));
}

function countOutcomes(cases: readonly CaseVerdict[]): OutcomeCounts {
  const counts = { regression: 0, not_comparable: 0, flake: 0, improvement: 0, gap: 0, unchanged: 0 };
  for (const { outcome } of cases) counts[outcome] += 1;
  return counts;
}

function pairWithConfirmations({ baseline, candidate }: DatasetSides): CasePair[] {
  const listAll = ({ results, confirmations = [] }: Side): Result[] => [...results, ...confirmations];
  return pairCases(listAll(baseline), listAll(candidate));
}

function judgeCases(name: string, pairs: readonly CasePair[], tolerance: number, confirmAfter: number): CaseVerdict[] {
  const rules = { dataset: name, tolerance, confirmAfter, usualSpread: usualSpreadOf(pairs) };
  return pairs.map((pair) => judgeCase(pair, rules));
}

interface PairedDataset {
  sides: DatasetSides;
  pairs: CasePair[];
  confirmedPairs: CasePair[];
  cases: CaseVerdict[];
}

function summarise(paired: PairedDataset): DatasetVerdict {
  const { sides, pairs, cases } = paired;
  const metrics = DATASET_METRICS.map(([name, metric]) => ({
    name,
    ...pairedMeans(pairValues(pairs, (replicates) => mean(valuesOf(replicates, metric)))),
  }));
  return {
    name: sides.name,
    counts: countOutcomes(cases),
    difference: computeTotal([paired]).overall,
    metrics: metrics.filter((metric) => metric.cases > 0),
    coverage: { baseline: coverageOf(sides.baseline.results), candidate: coverageOf(sides.candidate.results) },
  };
}

/** Datasets that share an agent would each report its changes. */
function configChangesOf(datasets: readonly DatasetSides[]): ConfigChange[] {
  const changes = datasets.flatMap(({ agent, baseline, candidate }) =>
    baseline.config && candidate.config ? diffSides(baseline.config, candidate.config, agent) : [],
  );
  return [...new Map(changes.map((change) => [JSON.stringify(change), change])).values()];
}

function warningsOf({ baseline, candidate }: DatasetSides): string[] {
  return [...(baseline.warnings ?? []), ...(candidate.warnings ?? [])];
}

/** The total leaves failures out, so a change that truncates every other reply would not move it. */
function differenceWithFailures(pairs: readonly CasePair[]): Difference | null {
  const results = pairs.flatMap(({ baseline, candidate }) => [...baseline, ...candidate]);
  const hasFailure = results.some((result) => standingOf(result) === "failed_model");
  return hasFailure ? differenceOf(pairValues(pairs, caseScoreWithFailures)) : null;
}

/** Every interface shows `overall.reading`, so it is the one place where failures weigh on the total. */
function computeTotal(datasets: PairedDataset[]): Pick<Verdict, "overall" | "with_failures" | "failure_rates"> {
  const pairs = datasets.flatMap((dataset) => dataset.pairs);
  const scores = differenceOf(pairValues(pairs, caseScore));
  const with_failures = differenceWithFailures(pairs);
  // The gate repeats the cases that failed, which inflates the rate of an agent that always failed now and then.
  const firstRates = compareFailureRates(pairs);
  const isNew = firstRates?.baseline.failed === 0;
  const failure_rates = isNew
    ? compareFailureRates(datasets.flatMap(({ confirmedPairs }) => confirmedPairs))
    : firstRates;
  const readings = [scores.reading, with_failures?.reading ?? scores.reading];
  const otherwise = readings.every((each) => each === "better") ? "better" : "inconclusive";
  const reading = readings.includes("worse") || failure_rates?.is_higher ? "worse" : otherwise;
  return { overall: { ...scores, reading }, with_failures, failure_rates };
}

export function compareSides(comparison: Comparison): Verdict {
  const tolerance = parseInput(Tolerance, comparison.tolerance, "tolerance");
  const confirm_after = comparison.confirmAfter ?? confirmationPlanFor(comparison.datasets).confirm_after;
  const datasets = comparison.datasets.map((sides): PairedDataset => {
    const confirmedPairs = pairWithConfirmations(sides);
    const cases = judgeCases(sides.name, confirmedPairs, tolerance, confirm_after);
    return { sides, pairs: pairCases(sides.baseline.results, sides.candidate.results), confirmedPairs, cases };
  });
  const allPairs = datasets.flatMap(({ pairs }) => pairs);
  const allCases = datasets.flatMap(({ cases }) => cases);
  const total = computeTotal(datasets);
  return {
    format_version: 1,
    ...comparison.labels,
    tolerance,
    confirm_after,
    counts: countOutcomes(allCases),
    ...total,
    gates: [],
    efficiency: efficiencyOf(allPairs, { ...total, cases: allCases }),
    datasets: datasets.map(summarise),
    config_changes: configChangesOf(comparison.datasets),
    warnings: unique(comparison.datasets.flatMap(warningsOf)),
    cases: Outcome.options.flatMap((outcome) => allCases.filter((entry) => entry.outcome === outcome)),
  };
}
