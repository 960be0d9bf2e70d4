import { mean } from "../numbers.ts";
import { scoresOf } from "./coverage.ts";
import type { Result } from "./result.ts";
import type { AssistantScores, ExtractionScores, ItemScores, Scores } from "./scores.ts";
import { JUDGE_PASS_MARK } from "./scores.ts";

/** Reads one number from an execution's scores; null where it does not apply. */
export type Metric = (scores: Scores) => number | null;

function ofExtraction(read: (scores: ExtractionScores) => number | null): Metric {
  return (scores) => (scores.kind === "extraction" ? read(scores) : null);
}

function ofItems(read: (items: ItemScores) => number): Metric {
  return ofExtraction(({ items }) => items && read(items));
}

function ofAssistant(read: (scores: AssistantScores) => number | null): Metric {
  return (scores) => (scores.kind === "assistant" ? read(scores) : null);
}

function f05({ precision, recall }: ItemScores): number {
  return precision * recall === 0 ? 0 : (1.25 * precision * recall) / (0.25 * precision + recall);
}

/** A right count can hide wrong items, and passed checks can hide an answer that the judge failed. */
function scoreCorrectness(scores: Scores): number | null {
  if (scores.kind === "extraction") return Number(scores.delta === 0 && (scores.items?.f1 ?? 1) === 1);
  return scores.passed && Number((scores.answer_quality ?? 1) >= JUDGE_PASS_MARK);
}

export const METRICS = {
  correct: scoreCorrectness,
  expected_count: ofExtraction((scores) => scores.expected_count),
  actual_count: ofExtraction((scores) => scores.actual_count),
  delta: ofExtraction(({ delta }) => delta),
  absolute_error: ofExtraction(({ delta }) => Math.abs(delta)),
  squared_error: ofExtraction(({ delta }) => delta ** 2),
  precision: ofItems((items) => items.precision),
  recall: ofItems((items) => items.recall),
  f1: ofItems((items) => items.f1),
  f05: ofItems(f05),
  checklist: ofAssistant((scores) => scores.checklist),
  passed: ofAssistant((scores) => scores.passed),
  answer_quality: ofAssistant((scores) => scores.answer_quality),
} satisfies Record<string, Metric>;

/** One value for each replicate that has one. */
export function valuesOf(replicates: readonly Result[], metric: Metric): number[] {
  return replicates.flatMap((result) => {
    const scores = scoresOf(result);
    return (scores && metric(scores)) ?? [];
  });
}

/** One mean for each case that has one, so that replicates do not weigh on the mean over cases. */
export function caseMeans(cases: readonly (readonly Result[])[], metric: Metric): number[] {
  return cases.flatMap((replicates) => mean(valuesOf(replicates, metric)) ?? []);
}
