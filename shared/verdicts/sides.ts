import type { ConfigContent } from "../config/agent.ts";
import { groupByCase } from "../scoring/coverage.ts";
import type { Result } from "../scoring/result.ts";

/** The ids of a result from the baseline file, which no stored execution is behind. */
export const NOT_STORED = 0;

export interface Side {
  /** Only those of the cases under comparison: a baseline case that the candidate lacks counts as missing. */
  results: readonly Result[];
  /** The gate's further replicates. They decide a case's outcome, and stay out of every mean. */
  confirmations?: readonly Result[];
  config?: ConfigContent;
  /** What was left out of `results`, in words for the reader. */
  warnings?: readonly string[];
}

export interface DatasetSides {
  name: string;
  /** As `agentNameOf` gives it: null for an HTTP target. */
  agent: string | null;
  baseline: Side;
  candidate: Side;
}

export interface CasePair {
  case_id: string;
  baseline: readonly Result[];
  candidate: readonly Result[];
}

/** Every case that either side has, in order of id. */
export function pairCases(baseline: readonly Result[], candidate: readonly Result[]): CasePair[] {
  const [before, after] = [groupByCase(baseline), groupByCase(candidate)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .sort()
    .map((case_id) => ({ case_id, baseline: before.get(case_id) ?? [], candidate: after.get(case_id) ?? [] }));
}
