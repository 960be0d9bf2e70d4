import { z } from "zod";
import { groupByCase, Standing, scoresOf, standingOf } from "../scoring/coverage.ts";
import { FailureReason } from "../scoring/failure.ts";
import { METRICS } from "../scoring/metrics.ts";
import type { Result } from "../scoring/result.ts";
import { getLatestTime } from "../scoring/result.ts";
import type { Scores } from "../scoring/scores.ts";
import { NOT_STORED } from "../verdicts/sides.ts";

/** A result without its items, checks or text. A field that does not apply is left out. */
export const MatrixResult = z.object({
  execution_id: z.int().optional().describe("Left out in the baseline, which has no stored executions."),
  standing: z.enum([...Standing.options, "running"]),
  failure_reason: FailureReason.optional(),
  actual_count: z.int().optional(),
  delta: z.int().optional(),
  f1: z.number().optional(),
  checklist: z.number().optional(),
  passed: z.number().optional(),
  correct: z
    .number()
    .optional()
    .describe("1 when the count and every item are right, or the checks and the judge all passed."),
  answer_quality: z.number().optional(),
});
export type MatrixResult = z.infer<typeof MatrixResult>;

export const Cell = z.object({ replicates: z.array(MatrixResult), updated_at: z.string() });

export type Cell = z.infer<typeof Cell>;

/** By the case's id. */
export type Cells = Map<string, Cell>;

function figuresOf(scores: Scores): Partial<MatrixResult> {
  return scores.kind === "extraction"
    ? { actual_count: scores.actual_count, delta: scores.delta, f1: scores.items?.f1 }
    : {
        checklist: scores.checklist ?? undefined,
        passed: scores.passed ?? undefined,
        answer_quality: scores.answer_quality ?? undefined,
      };
}

export function cellsOf(results: readonly Result[]): Cells {
  const compact = (result: Result): MatrixResult => {
    const scores = scoresOf(result);
    return {
      execution_id: result.execution_id === NOT_STORED ? undefined : result.execution_id,
      standing: result.status === "running" ? "running" : standingOf(result),
      failure_reason: result.status === "failed" ? result.failure?.reason : undefined,
      ...(scores && { ...figuresOf(scores), correct: METRICS.correct(scores) ?? undefined }),
    };
  };
  return new Map(
    [...groupByCase(results)].map(([id, replicates]) => [
      id,
      { replicates: replicates.map(compact), updated_at: getLatestTime(replicates) },
    ]),
  );
}
