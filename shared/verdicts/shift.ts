import { mean } from "../numbers.ts";
import { JUDGE_PASS_MARK } from "../scoring/scores.ts";
import { BASELINE_REPLICATES } from "./confirmation.ts";
import type { CasePair } from "./sides.ts";
import {
  CHECKS,
  failuresWander,
  itemsWander,
  type Sample,
  type Signal,
  sampleOf,
  signalsOf,
  steadyChecksOf,
} from "./signals.ts";
import type { SignalEvidence, SignalName } from "./verdict.ts";

/** Absorbs rounding, so that 0.8 against 0.75 is within 0.05. */
const EPSILON = 1e-9;

/** A side whose replicates lie this far apart swings, whatever the pass mark. */
const WIDE_SPREAD = 0.5;
/** However noisy its neighbours, a case that moves by more than this has moved. */
const MAX_BORROWED_SPREAD = 0.4;
/** One judged score is noisier than a mean, so a fall of this share of the margin may be a larger one that drew lucky. */
const BORDERLINE_SHARE = 0.6;

export interface Noise {
  tolerance: number;
  usualSpread: ReadonlyMap<SignalName, number>;
}

export interface Reading {
  signal: Signal;
  baseline: Sample;
  candidate: Sample;
  /** The largest difference of means that is still no change. */
  margin: number;
  shift: SignalEvidence["shift"];
  borderline: boolean;
}

function scored(sample: Sample): number[] {
  return sample.filter((value) => value !== null);
}

function isThin(baseline: Sample): boolean {
  return scored(baseline).length < BASELINE_REPLICATES;
}

function lowest(sample: Sample): number {
  return scored(sample).reduce((least, value) => Math.min(least, value), Infinity);
}

function highest(sample: Sample): number {
  return scored(sample).reduce((most, value) => Math.max(most, value), -Infinity);
}

function spreadOf(sample: Sample): number {
  return Math.max(0, highest(sample) - lowest(sample));
}

/**
 * For each signal, the upper quartile of the spreads of the cases that are noisy: neither steady nor swinging widely.
 * Three replicates of such a case often land close together by luck, and its neighbours show how far it really moves.
 */
export function usualSpreadOf(pairs: readonly CasePair[]): Map<SignalName, number> {
  const spreads = pairs.flatMap((pair) =>
    signalsOf(pair).flatMap(({ name, score }) => {
      const samples = [pair.baseline, pair.candidate].map((side) => sampleOf(side, score));
      const repeated = samples.find((sample) => scored(sample).length > 1);
      const spread = spreadOf(repeated ?? []);
      return spread > EPSILON && spread < WIDE_SPREAD ? [{ name, spread }] : [];
    }),
  );
  const bySignal = [...Map.groupBy(spreads, ({ name }) => name)];
  return new Map(
    bySignal.map(([name, cases]) => {
      const ascending = cases.map(({ spread }) => spread).sort((a, b) => a - b);
      return [name, ascending[Math.ceil(0.75 * ascending.length) - 1] ?? 0];
    }),
  );
}

function marginOf(signal: Signal, baseline: Sample, candidate: Sample, noise: Noise, wanders: boolean): number {
  const varies = spreadOf(baseline) + spreadOf(candidate) > EPSILON;
  // From always right to never right is a change, however small the step, unless the baseline may have been lucky.
  const wasAlwaysRight = !signal.judged && lowest(baseline) === 1 && !isThin(baseline) && !wanders;
  const usual = varies && !wasAlwaysRight ? (noise.usualSpread.get(signal.name) ?? 0) : 0;
  // The mean of a thin baseline is further from the truth.
  const thinness = Math.sqrt(BASELINE_REPLICATES / Math.min(scored(baseline).length || 1, BASELINE_REPLICATES));
  const borrowed = Math.min(MAX_BORROWED_SPREAD, usual * thinness);
  return Math.max(signal.judged ? noise.tolerance : 0, spreadOf(baseline), borrowed) + EPSILON;
}

/** Whether every replicate of `low` is under `ceiling`, and its mean under `high`'s. A model failure is under any score. */
function liesBelow(low: Sample, high: Sample, margin: number, ceiling = lowest(high)): boolean {
  const [lowMean, highMean] = [mean(low), mean(high)];
  if (highMean === null) return false;
  if (lowMean === null) return !high.includes(null);
  return highest(low) < ceiling && highMean - lowMean > margin;
}

/** Under a noisy judge, one unlucky baseline score or one lucky replicate must not excuse a fall. */
function hasFallen(signal: Signal, baseline: Sample, candidate: Sample, margin: number): boolean {
  const ceiling = signal.judged ? (mean(baseline) ?? 0) - EPSILON : lowest(baseline);
  return liesBelow(candidate, baseline, margin, ceiling);
}

/** Against a thin baseline the margin is a guess, and second looks would cost more than they find. */
function isBorderline(signal: Signal, baseline: Sample, candidate: Sample, margin: number, noise: Noise): boolean {
  if (!signal.judged || candidate.length > 1 || isThin(baseline)) return false;
  return hasFallen(signal, baseline, candidate, Math.max(noise.tolerance + EPSILON, BORDERLINE_SHARE * margin));
}

function shiftOf(signal: Signal, baseline: Sample, candidate: Sample, margin: number): Reading["shift"] {
  if (hasFallen(signal, baseline, candidate, margin)) return "worse";
  // Failing some replicates must not be a way to look better on the rest.
  return !candidate.includes(null) && liesBelow(baseline, candidate, margin) ? "better" : "none";
}

/** Both sides must have evidence. */
export function readSignals(pair: CasePair, noise: Noise): Reading[] {
  const read = (signal: Signal): Reading => {
    const [baseline, candidate] = [sampleOf(pair.baseline, signal.score), sampleOf(pair.candidate, signal.score)];
    const margin = marginOf(signal, baseline, candidate, noise, itemsWander(pair.candidate));
    const seen = shiftOf(signal, baseline, candidate, margin);
    // With several flaky checks, one lucky baseline replicate outscores a long streak.
    const isLuck = seen === "worse" && signal === CHECKS && isThin(baseline) && failuresWander(pair);
    const shift = isLuck ? "none" : seen;
    const borderline = shift === "none" && isBorderline(signal, baseline, candidate, margin, noise);
    return { signal, baseline, candidate, margin, shift, borderline };
  };
  const fell = ({ shift }: Reading): boolean => shift === "worse";
  const readings = signalsOf(pair).map(read);
  return readings.some(fell) ? readings : [...readings, ...steadyChecksOf(pair).map(read).filter(fell)];
}

function passes(signal: Signal, value: number | null): boolean {
  return value !== null && value >= (signal.judged ? JUDGE_PASS_MARK : 1);
}

export function alwaysFails({ signal, baseline, candidate }: Reading): boolean {
  return ![...baseline, ...candidate].some((value) => passes(signal, value));
}

/** A judge's score that drifts across the pass mark is only noise, so it must swing widely to count. */
export function swings(signal: Signal, sample: Sample): boolean {
  const states = sample.map((value) => (value === null ? "failure" : signal.judged || passes(signal, value)));
  return new Set(states).size > 1 || spreadOf(sample) > WIDE_SPREAD - EPSILON;
}

/** One replicate cannot show that the baseline was steady. */
export function startedSwinging({ signal, baseline, candidate, margin }: Reading): boolean {
  if (baseline.length < 2 || swings(signal, baseline)) return false;
  return swings(signal, candidate) || spreadOf(candidate) > 2 * margin;
}
