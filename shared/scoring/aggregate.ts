import { z } from "zod";
import { mean } from "../numbers.ts";
import { type Badge, badgeOf } from "./badge.ts";
import { Coverage, coverageOf, groupByCase, standingOf } from "./coverage.ts";
import type { FailureReason } from "./failure.ts";
import { caseMeans, METRICS, type Metric } from "./metrics.ts";
import { isTerminal, type Result } from "./result.ts";
import { Latency, latencyOf, SpendTotal, spendsOf, totalSpend } from "./spend.ts";

const caseMean = (what: string): z.ZodNullable<z.ZodNumber> =>
  z.number().nullable().describe(`${what}: the mean per case, then over cases. Null when no case has one.`);

const Counts = z.object({
  total_articles: z.int().describe("Distinct cases, however many replicates each has."),
  completed: z.int().describe("Cases whose every execution is scored. Below total_articles, evidence is missing."),
  failed: z.int().describe("Cases with a failed execution and none pending."),
  pending: z.int().describe("Cases with an execution still to finish."),
  throttled: z.int().describe("Executions that failed on a rate limit."),
  quota_exceeded: z.int().describe("Executions that failed on a spent quota."),
  coverage: Coverage,
});
type Counts = z.infer<typeof Counts>;

/** The figures of one dataset's results. Those of the other kind of dataset are null, or zero for a count. */
export const Aggregate = Counts.extend({
  completeness: z.enum(["green", "amber"]).describe("Green when every case of the dataset was run and scored."),
  completeness_notes: z.array(z.string()).describe("Why it is amber, one line a cause."),
  mean_score: caseMean("Actual minus expected count"),
  raw_mae: caseMean("Absolute count error"),
  mean_expected_count: caseMean("Expected count"),
  mean_squared_error: caseMean("Squared count error"),
  perfect_matches: z.int().describe("Cases whose count is exact in every scored replicate."),
  perfect_match_percentage: z.number().nullable().describe("Of the scored cases, 0 to 100."),
  score_distribution: z
    .object({ exact: z.int(), within_2: z.int(), over_2: z.int() })
    .describe("Scored cases by their mean absolute error. coverage.cases holds the rest."),
  mean_precision: caseMean("Item precision"),
  mean_recall: caseMean("Item recall"),
  mean_f1: caseMean("Item F1"),
  mean_f05: caseMean("Item F0.5"),
  scored_articles: z.int().describe("Cases with item scores: those behind precision, recall and F1."),
  item_distribution: z
    .object({ all: z.int(), partly: z.int(), none: z.int() })
    .describe("The cases with item scores, by their mean F1: 1, between, and 0."),
  mean_checklist: caseMean("Share of checks passed"),
  mean_passed: caseMean("1 when every check passed, or with no checks when the judge passed the answer"),
  mean_correct: caseMean("1 when the count and every item are right, or when the checks and the judge all passed"),

  decided_cases: z.int().describe("Cases behind mean_correct: the scored ones, less the ungraded ones with no checks."),
  mean_answer_quality: caseMean("The judge's score"),
  target: SpendTotal.describe("Every execution's calls to the agent, failed and stale ones too."),
  judge: SpendTotal.nullable().describe("The judge's calls. Null when there were none."),
  latency: Latency.describe("Of the agent's calls, without the judge's."),
});
export type Aggregate = z.infer<typeof Aggregate>;

function countsOf(results: readonly Result[], cases: readonly Result[][]): Counts {
  const finished = cases.filter((replicates) => replicates.every(isTerminal));
  const failedOn = (reason: FailureReason): number =>
    results.filter((result) => result.status === "failed" && result.failure?.reason === reason).length;
  return {
    total_articles: cases.length,
    completed: finished.filter((replicates) => replicates.every((result) => standingOf(result) === "scored")).length,
    failed: finished.filter((replicates) => replicates.some((result) => result.status === "failed")).length,
    pending: cases.length - finished.length,
    throttled: failedOn("throttled"),
    quota_exceeded: failedOn("quota_exceeded"),
    coverage: coverageOf(results),
  };
}

function completenessNotes(counts: Counts, evalSetTotal: number): string[] {
  const { total_articles: total, completed, failed, pending } = counts;
  const { executions } = counts.coverage;
  const ofExecutions = {
    "Model failures": executions.failed_model,
    "Rate-limited": counts.throttled,
    "Quota exceeded": counts.quota_exceeded,
    Skipped: executions.skipped,
    Stale: executions.stale,
    Ungraded: executions.ungraded,
  };
  return [
    ...(total < evalSetTotal ? [`Subset run: ${total}/${evalSetTotal}`] : []),
    ...(completed < total ? [`Completed: ${completed}/${total} (${failed} failed, ${pending} pending)`] : []),
    ...Object.entries(ofExecutions)
      .filter(([, count]) => count > 0)
      .map(([cause, count]) => `${cause}: ${count}/${executions.total} runs`),
  ];
}

/** `evalSetTotal` is the number of cases that the dataset has now. */
export function aggregateResults(results: readonly Result[], evalSetTotal: number): Aggregate {
  const cases = [...groupByCase(results).values()];
  const counts = countsOf(results, cases);
  const notes = completenessNotes(counts, evalSetTotal);
  const meanOf = (metric: Metric): number | null => mean(caseMeans(cases, metric));
  const errors = caseMeans(cases, METRICS.absolute_error);
  const wearing = (badge: Badge): number => errors.filter((error) => badgeOf(error) === badge).length;
  const f1Scores = caseMeans(cases, METRICS.f1);
  const judgeSpends = spendsOf(results, "judge");
  return {
    ...counts,
    completeness: notes.length === 0 ? "green" : "amber",
    completeness_notes: notes,
    mean_score: meanOf(METRICS.delta),
    raw_mae: mean(errors),
    mean_expected_count: meanOf(METRICS.expected_count),
    mean_squared_error: meanOf(METRICS.squared_error),
    perfect_matches: wearing("exact"),
    perfect_match_percentage: errors.length > 0 ? (100 * wearing("exact")) / errors.length : null,
    score_distribution: { exact: wearing("exact"), within_2: wearing("within_2"), over_2: wearing("over_2") },
    mean_precision: meanOf(METRICS.precision),
    mean_recall: meanOf(METRICS.recall),
    mean_f1: meanOf(METRICS.f1),
    mean_f05: meanOf(METRICS.f05),
    scored_articles: f1Scores.length,
    item_distribution: {
      all: f1Scores.filter((f1) => f1 === 1).length,
      partly: f1Scores.filter((f1) => f1 > 0 && f1 < 1).length,
      none: f1Scores.filter((f1) => f1 === 0).length,
    },
    mean_checklist: meanOf(METRICS.checklist),
    mean_passed: meanOf(METRICS.passed),
    mean_correct: meanOf(METRICS.correct),
    decided_cases: caseMeans(cases, METRICS.correct).length,
    mean_answer_quality: meanOf(METRICS.answer_quality),
    target: totalSpend(spendsOf(results, "target")),
    judge: judgeSpends.length > 0 ? totalSpend(judgeSpends) : null,
    latency: latencyOf(results),
  };
}
