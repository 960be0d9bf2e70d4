import { z } from "zod";
import { aggregateResults } from "../scoring/aggregate.ts";
import { isTerminal, type Result } from "../scoring/result.ts";

export const Progress = z.object({
  status: z.enum(["running", "completed"]).describe("Completed once every execution has ended, well or not."),
  progress: z
    .object({ completed: z.int(), failed: z.int(), skipped: z.int(), pending: z.int(), total: z.int() })
    .describe("Of executions."),
  metrics: z.object({
    accuracy: z
      .number()
      .nullable()
      .describe("From 0 to 1: the share of scored cases with an exact count, or that passed their checks and judge."),
    mean_f1: z.number().nullable().describe("Of the items, which an exact count does not vouch for."),
    mean_score: z.number().nullable(),
    perfect_matches: z.int(),
  }),
});
export type Progress = z.infer<typeof Progress>;

/** Takes the results of one dataset. */
export function progressOf(results: readonly Result[]): Progress {
  const progress = { completed: 0, failed: 0, skipped: 0, pending: 0, total: results.length };
  for (const { status } of results) progress[status === "running" ? "pending" : status]++;
  const {
    perfect_match_percentage: percentage,
    mean_correct,
    mean_f1,
    mean_score,
    perfect_matches,
  } = aggregateResults(results, 0);
  return {
    status: results.every(isTerminal) ? "completed" : "running",
    progress,
    metrics: { accuracy: percentage === null ? mean_correct : percentage / 100, mean_f1, mean_score, perfect_matches },
  };
}
