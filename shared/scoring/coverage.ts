import { z } from "zod";
import { isModelFailure } from "./failure.ts";
import { isTerminal, type Result } from "./result.ts";
import type { Scores } from "./scores.ts";

/** What an execution gave. A case whose replicates differ takes the first of these that any of them has. */
export const Standing = z.enum(["scored", "pending", "failed_infrastructure", "failed_model", "stale", "skipped"]);
export type Standing = z.infer<typeof Standing>;

export const Tally = z.object({
  total: z.int().describe("The sum of the counts below, apart from ungraded."),
  scored: z.int(),
  pending: z.int(),
  failed_infrastructure: z.int(),
  failed_model: z.int(),
  stale: z.int(),
  skipped: z.int(),
  ungraded: z.int().describe("The part of scored to which the judge gave no valid score."),
});
export type Tally = z.infer<typeof Tally>;

export const Coverage = z.object({
  cases: Tally.describe("Distinct cases. A case is scored when any replicate is, and so enters the means."),
  executions: Tally,
});
export type Coverage = z.infer<typeof Coverage>;

export function standingOf(result: Result): Standing {
  if (!isTerminal(result)) return "pending";
  if (result.stale) return "stale";
  if (result.status === "skipped") return "skipped";
  if (result.status === "completed" && result.scores) return "scored";
  return result.failure && isModelFailure(result.failure) ? "failed_model" : "failed_infrastructure";
}

/** Null for anything that may enter no mean. */
export function scoresOf(result: Result): Scores | null {
  return standingOf(result) === "scored" ? result.scores : null;
}

export function groupByCase(results: readonly Result[]): Map<string, Result[]> {
  return Map.groupBy(results, (result) => result.case_id);
}

export function caseStandingOf(replicates: readonly Result[]): Standing {
  const present = new Set(replicates.map(standingOf));
  return Standing.options.find((standing) => present.has(standing)) ?? "pending";
}

export function scoresIn(replicates: readonly Result[]): Scores[] {
  return replicates.flatMap((result) => scoresOf(result) ?? []);
}

export function isUngraded(scored: readonly Scores[]): boolean {
  return scored.length > 0 && scored.every((scores) => scores.kind === "assistant" && scores.grading === "ungraded");
}

function tally(groups: readonly Result[][]): Tally {
  const counts = { scored: 0, pending: 0, failed_infrastructure: 0, failed_model: 0, stale: 0, skipped: 0 };
  for (const group of groups) counts[caseStandingOf(group)] += 1;
  return { total: groups.length, ...counts, ungraded: groups.map(scoresIn).filter(isUngraded).length };
}

export function coverageOf(results: readonly Result[]): Coverage {
  return { cases: tally([...groupByCase(results).values()]), executions: tally(results.map((result) => [result])) };
}
