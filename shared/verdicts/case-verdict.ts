import { caseStandingOf, type Standing, scoresIn, scoresOf } from "../scoring/coverage.ts";
import { valuesOf } from "../scoring/metrics.ts";
import type { Result } from "../scoring/result.ts";
import { JUDGE_PASS_MARK } from "../scoring/scores.ts";
import { findingsOf } from "./findings.ts";
import { alwaysFails, type Noise, type Reading, readSignals, startedSwinging, swings } from "./shift.ts";
import { type CasePair, NOT_STORED } from "./sides.ts";
import { caseScore, findDroppedChecks, hasSignal, isEvidence, QUALITY, type Sample, sampleOf } from "./signals.ts";
import type { CaseSide, CaseVerdict, Outcome, SignalEvidence } from "./verdict.ts";

export interface CaseRules extends Noise {
  dataset: string;
  confirmAfter: number;
}

const STANDING_WORDS: Record<Standing, string> = {
  scored: "scored",
  pending: "not finished",
  failed_infrastructure: "infrastructure failure",
  failed_model: "model failure",
  stale: "stale",
  skipped: "skipped",
};

function sideOf(replicates: readonly Result[]): CaseSide {
  return {
    standing: replicates.length > 0 ? caseStandingOf(replicates) : null,
    execution_ids: replicates.map((result) => result.execution_id).filter((id) => id !== NOT_STORED),
  };
}

function isUngraded(replicates: readonly Result[]): boolean {
  const isJudged = scoresIn(replicates).some((scores) => scores.kind === "assistant" && scores.grading === "ungraded");
  return isJudged && !hasSignal(replicates, QUALITY);
}

function failsJudge(replicates: readonly Result[]): boolean {
  return valuesOf(replicates, QUALITY.score).some((grade) => grade < JUDGE_PASS_MARK);
}

function outcomeOf(readings: readonly Reading[], hasLostScore: boolean): Outcome {
  if (readings.some(({ shift }) => shift === "worse")) return "regression";
  if (hasLostScore) return "not_comparable";
  if (readings.some(({ shift }) => shift === "better")) return "improvement";
  const isFlaky = (reading: Reading): boolean =>
    swings(reading.signal, reading.baseline) || swings(reading.signal, reading.candidate) || startedSwinging(reading);
  if (readings.some(isFlaky)) return "flake";
  // With no reading, the model failed on both sides.
  return readings.length === 0 || readings.some(alwaysFails) ? "gap" : "unchanged";
}

function evidenceOf(pair: CasePair, { signal, shift, borderline }: Reading): SignalEvidence {
  const metric = signal.shown ?? signal.score;
  return {
    name: signal.name,
    baseline: sampleOf(pair.baseline, metric),
    candidate: sampleOf(pair.candidate, metric),
    shift,
    borderline,
  };
}

function describeSample(sample: Sample): string {
  const values = sample.map((value) => (value === null ? "model failure" : String(Number(value.toFixed(3)))));
  return values.length > 1 && new Set(values).size === 1 ? `${values[0]} (×${values.length})` : values.join(", ");
}

function describeSignal({ name, baseline, candidate }: SignalEvidence): string {
  return `${name.replace("_", " ")} ${describeSample(baseline)} → ${describeSample(candidate)}`;
}

function describeStanding({ standing }: CaseSide): string {
  return standing ? STANDING_WORDS[standing] : "not run";
}

/** How many replicates in a row have been worse than the baseline. */
export function streakOf(signals: readonly SignalEvidence[]): number {
  return Math.max(0, ...signals.filter(({ shift }) => shift === "worse").map(({ candidate }) => candidate.length));
}

export function judgeCase(pair: CasePair, rules: CaseRules): CaseVerdict {
  const [baseline, candidate] = [sideOf(pair.baseline), sideOf(pair.candidate)];
  const comparable = pair.baseline.some(isEvidence) && pair.candidate.some(isEvidence);
  const readings = comparable ? readSignals(pair, rules) : [];
  const lostItsGrade =
    hasSignal(pair.baseline, QUALITY) && pair.candidate.some(scoresOf) && !hasSignal(pair.candidate, QUALITY);
  // Ceasing to report a check must not be a way to pass it.
  const droppedCount = findDroppedChecks(pair).length;
  const lacksBaselineGrade = isUngraded(pair.baseline) && hasSignal(pair.candidate, QUALITY);
  const hasLostScore = lostItsGrade || droppedCount > 0;
  const outcome = comparable ? outcomeOf(readings, hasLostScore || lacksBaselineGrade) : "not_comparable";
  const signals = readings.map((reading) => evidenceOf(pair, reading));
  const isUnscored = (side: readonly Result[]): boolean => side.some(scoresOf) && !side.some(isEvidence);
  const lacksGrade = lostItsGrade || isUnscored(pair.baseline) || isUnscored(pair.candidate);
  const figures = [
    ...signals.map(describeSignal),
    ...(lacksBaselineGrade ? ["the baseline has no grade; capture it again"] : []),
    ...(lacksGrade && !lacksBaselineGrade ? ["the judge gave no score"] : []),
    ...(droppedCount > 0 ? [`the target no longer reports ${droppedCount} of its checks`] : []),
  ];
  const quoteJudge = outcome !== "unchanged" && readings.some(({ signal }) => signal.judged);
  return {
    dataset: rules.dataset,
    case_id: pair.case_id,
    outcome,
    evidence: figures.join("; ") || `${describeStanding(baseline)} → ${describeStanding(candidate)}`,
    confirmed: streakOf(signals) >= rules.confirmAfter,
    newly_flaky: readings.some(startedSwinging) && outcome === "flake",
    missing_evidence:
      outcome === "not_comparable" &&
      baseline.standing === "scored" &&
      (hasLostScore || !pair.candidate.some(isEvidence) || (lacksBaselineGrade && failsJudge(pair.candidate))),
    baseline_score: caseScore(pair.baseline, pair),
    candidate_score: caseScore(pair.candidate, pair),
    signals,
    ...findingsOf(pair, quoteJudge),
    baseline,
    candidate,
  };
}
