import { standingOf } from "../scoring/coverage.ts";
import type { Result } from "../scoring/result.ts";
import type { CasePair } from "./sides.ts";
import { isEvidence } from "./signals.ts";
import type { FailureCount, FailureRates } from "./verdict.ts";

const SIGNIFICANCE_LEVEL = 0.02;
/** The gate repeats a case that failed, so one flaky case alone would inflate the rate. */
const MIN_FAILING_CASES = 2;

function isAgentFailure(result: Result): boolean {
  return standingOf(result) === "failed_model";
}

function countFailures(results: readonly Result[]): FailureCount {
  return { failed: results.filter(isAgentFailure).length, total: results.filter(isEvidence).length };
}

function logChoose(n: number, k: number): number {
  let total = 0;
  for (let index = 1; index <= k; index++) total += Math.log((n - k + index) / index);
  return total;
}

/** Fisher's exact test, one-sided: the chance that `candidate` gets this many of the failures or more at equal rates. */
export function computeFisherPValue(baseline: FailureCount, candidate: FailureCount): number {
  const failed = baseline.failed + candidate.failed;
  let logProbability =
    logChoose(candidate.total, candidate.failed) +
    logChoose(baseline.total, baseline.failed) -
    logChoose(baseline.total + candidate.total, failed);
  let pValue = 0;
  for (let count = candidate.failed; count <= Math.min(failed, candidate.total); count++) {
    pValue += Math.exp(logProbability);
    const ratio =
      ((candidate.total - count) * (failed - count)) / ((count + 1) * (baseline.total - failed + count + 1));
    logProbability += Math.log(ratio);
  }
  return Math.min(1, pValue);
}

/** How often each side's agent failed, over the cases where both have evidence. Null when neither failed. */
export function compareFailureRates(pairs: readonly CasePair[]): FailureRates | null {
  const comparable = pairs.filter((pair) => pair.baseline.some(isEvidence) && pair.candidate.some(isEvidence));
  const baseline = countFailures(comparable.flatMap((pair) => pair.baseline));
  const candidate = countFailures(comparable.flatMap((pair) => pair.candidate));
  if (baseline.failed + candidate.failed === 0) return null;
  // A known gap that is repeated more often on one side is no rise, so only cases whose own rate rose count here.
  const hasRisen = (pair: CasePair): boolean => {
    const [before, after] = [countFailures(pair.baseline), countFailures(pair.candidate)];
    return after.failed * before.total > before.failed * after.total;
  };
  const is_higher =
    comparable.filter(hasRisen).length >= MIN_FAILING_CASES &&
    computeFisherPValue(baseline, candidate) < SIGNIFICANCE_LEVEL;
  return { baseline, candidate, is_higher };
}
