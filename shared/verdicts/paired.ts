import { mean } from "../numbers.ts";
import type { Result } from "../scoring/result.ts";
import type { CasePair } from "./sides.ts";
import type { PairedMeans } from "./verdict.ts";

export type ValuePair = readonly [baseline: number, candidate: number];

/** One value a side for each case that has both. This is what keeps a missing case from moving a comparison. */
export function pairValues(
  pairs: readonly CasePair[],
  caseValue: (replicates: readonly Result[], pair: CasePair) => number | null,
): ValuePair[] {
  return pairs.flatMap((pair): ValuePair[] => {
    const [baseline, candidate] = [caseValue(pair.baseline, pair), caseValue(pair.candidate, pair)];
    return baseline === null || candidate === null ? [] : [[baseline, candidate]];
  });
}

/** Three replicates of 0.1 do not average to exactly 0.1, and that must not read as a change. */
export function changeOf([baseline, candidate]: ValuePair): number {
  return Number((candidate - baseline).toFixed(12)) || 0;
}

export function pairedMeans(values: readonly ValuePair[]): PairedMeans {
  return {
    cases: values.length,
    baseline: mean(values.map(([baseline]) => baseline)),
    candidate: mean(values.map(([, candidate]) => candidate)),
    delta: mean(values.map(changeOf)),
  };
}
