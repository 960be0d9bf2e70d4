import { TOOL_ERRORS_CHECK } from "../assistant/check.ts";
import { mean } from "../numbers.ts";
import { scoresIn, scoresOf, standingOf } from "../scoring/coverage.ts";
import { METRICS, type Metric, valuesOf } from "../scoring/metrics.ts";
import type { Result } from "../scoring/result.ts";
import type { CheckResult, Scores } from "../scoring/scores.ts";
import type { CasePair } from "./sides.ts";
import type { SignalName } from "./verdict.ts";

/** One way in which a case can get better or worse. */
export interface Signal {
  name: SignalName;
  /** From 0 to 1; higher is better. */
  score: Metric;
  /** What a reader is shown, where that is not the score. */
  shown?: Metric;
  /** A judge's opinion has a tolerance, and passes short of 1. A count, an item or a check is right or wrong. */
  judged: boolean;
}

/** Puts a count on the common scale. It falls with the absolute error, the same way for too many as for too few. */
function countCloseness(scores: Scores): number | null {
  if (scores.kind !== "extraction") return null;
  const size = Math.max(1, scores.expected_count);
  return size / (size + Math.abs(scores.delta));
}

const ITEMS: Signal = { name: "f1", score: METRICS.f1, judged: false };
const COUNT: Signal = { name: "count_error", score: countCloseness, shown: METRICS.absolute_error, judged: false };

/** A replicate of a judge-only case has a checklist only when a tool failed, so having none is the best value. */
function scoreChecklist(scores: Scores): number | null {
  return scores.kind === "assistant" ? (scores.checklist ?? 1) : null;
}

export const CHECKS: Signal = { name: "checklist", score: scoreChecklist, judged: false };
export const QUALITY: Signal = { name: "answer_quality", score: METRICS.answer_quality, judged: true };

/** A score or a model failure says something about the agent. Nothing else does. */
export function isEvidence(result: Result): boolean {
  const scores = scoresOf(result);
  // A judge-only case that went ungraded has no score at all.
  return scores ? METRICS.correct(scores) !== null : standingOf(result) === "failed_model";
}

export function hasSignal(replicates: readonly Result[], signal: Signal): boolean {
  return valuesOf(replicates, signal.score).length > 0;
}

/** The signals that every side with a score has. Where items are labelled, they decide and the count does not. */
export function signalsOf({ baseline, candidate }: CasePair): Signal[] {
  const scoredSides = [baseline, candidate].filter((side) => side.some(scoresOf));
  const isShared = (signal: Signal): boolean =>
    scoredSides.length > 0 && scoredSides.every((side) => hasSignal(side, signal));
  if (isShared(ITEMS)) return [ITEMS];
  const hasChecks = scoredSides.some((side) => valuesOf(side, METRICS.checklist).length > 0);
  return (hasChecks ? [CHECKS, QUALITY] : [COUNT, QUALITY]).filter(isShared);
}

function checksIn(scores: Scores): CheckResult[] {
  return scores.kind === "assistant" ? scores.checks : [];
}

/** The checks that had this result in every scored replicate. */
function alwaysHad(passed: boolean, replicates: readonly Result[]): Set<string> {
  const [first = new Set<string>(), ...others] = scoresIn(replicates).map(
    (scores) => new Set(checksIn(scores).flatMap((check) => (check.passed === passed ? check.name : []))),
  );
  return others.reduce((common, names) => common.intersection(names), first);
}

/** The checks that every scored baseline replicate has and no candidate replicate does. Only a target's own can go. */
export function findDroppedChecks({ baseline, candidate }: CasePair): string[] {
  const listNames = (scores: Scores): Set<string> => new Set(checksIn(scores).map(({ name }) => name));
  const [first, ...others] = scoresIn(baseline).map(listNames);
  const current = scoresIn(candidate).map(listNames);
  if (!first || current.length === 0) return [];
  return [...first].filter(
    (name) =>
      name !== TOOL_ERRORS_CHECK &&
      others.every((names) => names.has(name)) &&
      !current.some((names) => names.has(name)),
  );
}

/** The tool-error check, when `other` lists it and `replicates` passed it without listing it. */
function findUnlistedPasses(replicates: readonly Result[], other: readonly Result[]): Set<string> {
  const isListed = (side: readonly Result[]): boolean =>
    scoresIn(side).some((scores) => checksIn(scores).some(({ name }) => name === TOOL_ERRORS_CHECK));
  return new Set(isListed(other) && !isListed(replicates) ? [TOOL_ERRORS_CHECK] : []);
}

/**
 * Where one check broke for good and another was mended, the checklist lets the second pay for the first. This signal
 * is the share of the checks that the baseline always passed which do not fail.
 */
export function steadyChecksOf({ baseline, candidate }: CasePair): Signal[] {
  const steady = alwaysHad(true, baseline).union(findUnlistedPasses(baseline, candidate));
  if (steady.isDisjointFrom(alwaysHad(false, candidate)) || alwaysHad(true, candidate).isSubsetOf(steady)) return [];
  const score: Metric = (scores) =>
    1 - checksIn(scores).filter(({ name, passed }) => !passed && steady.has(name)).length / steady.size;
  return [{ name: "steady_checks", score, judged: false }];
}

/** The candidate's replicates fail different checks, and none that the baseline passed fails in them all. */
export function failuresWander({ baseline, candidate }: CasePair): boolean {
  const lasting = alwaysHad(false, candidate);
  const checks = scoresIn(candidate).flatMap(checksIn);
  const comeAndGo = checks.some(({ name, passed }) => !passed && !lasting.has(name));
  return comeAndGo && lasting.isSubsetOf(alwaysHad(false, baseline));
}

/** Its replicates err in different ways: no item is missed by them all, and some have no extra. */
export function itemsWander(replicates: readonly Result[]): boolean {
  const all = scoresIn(replicates).flatMap((scores) => (scores.kind === "extraction" && scores.items) || []);
  const isAlwaysMissed = (label: string): boolean => all.every(({ missed }) => missed.includes(label));
  return all.some(({ extra }) => extra.length === 0) && !all[0]?.missed.some(isAlwaysMissed);
}

/** A value for each replicate that is evidence on this metric; null stands for a model failure. */
export type Sample = (number | null)[];

export function sampleOf(replicates: readonly Result[], metric: Metric): Sample {
  return replicates.flatMap((result): Sample => {
    return standingOf(result) === "failed_model" ? [null] : valuesOf([result], metric);
  });
}

/** What a case adds to the total: the mean of its signals. Null for a side with no score. */
export function caseScore(replicates: readonly Result[], pair: CasePair): number | null {
  const means = signalsOf(pair).flatMap((signal) => mean(valuesOf(replicates, signal.score)) ?? []);
  const checks = scoresIn(replicates).flatMap(checksIn);
  // Averaged with the judge's score, the tool-error check would lift a wrong answer. Alone it only lowers one.
  const isJudgeOnly = means.length > 1 && checks.every(({ name }) => name === TOOL_ERRORS_CHECK);
  return isJudgeOnly ? means.reduce((product, value) => product * value) : mean(means);
}

/** The same, had each model failure been the worst of answers. */
export function caseScoreWithFailures(replicates: readonly Result[], pair: CasePair): number | null {
  const evidence = replicates.filter(isEvidence);
  if (evidence.length === 0) return null;
  return ((caseScore(evidence, pair) ?? 0) * evidence.filter(scoresOf).length) / evidence.length;
}
