import { z } from "zod";
import { Usage } from "../models/model.ts";
import { Failure } from "./failure.ts";
import { Scores } from "./scores.ts";

export const ExecutionStatus = z.enum(["pending", "running", "completed", "failed", "skipped"]);
export type ExecutionStatus = z.infer<typeof ExecutionStatus>;

/** What one role's calls took, over all attempts. A null cost is unknown, never free. */
export const Spend = z.object({
  usage: Usage.nullable(),
  /** At list price, whether or not the reply was batched or reused. Comparisons use this. */
  list_cost_usd: z.number().nullable(),
  billed_cost_usd: z.number().nullable(),
  /** For an HTTP target: the model whose price gave the cost, or null when the target reported its own. */
  priced_model: z.object({ provider: z.string().nullable(), model: z.string() }).nullable().optional(),
  /** Of the call that gave the reply. Null for a batched one, whose wait says nothing about the model. */
  latency_ms: z.number().nullable(),
});
export type Spend = z.infer<typeof Spend>;

/** One execution, without its output: what every table, mean and verdict is computed from. */
export const Result = z.object({
  execution_id: z.int(),
  run_id: z.int(),
  config_version: z.int(),
  case_id: z.string(),
  replicate: z.int(),
  status: ExecutionStatus,
  failure: Failure.nullable(),
  skip_reason: z.string().nullable(),
  /** Present only when completed. */
  scores: Scores.nullable(),
  /** The case's text, judge or reference answer has changed since, so the scores count in no mean or verdict. */
  stale: z.boolean(),
  reused: z.boolean(),
  attempts: z.int(),
  warnings: z.array(z.string()),
  target: Spend.nullable(),
  judge: Spend.nullable(),
  created_at: z.iso.datetime(),
  completed_at: z.iso.datetime().nullable(),
});
export type Result = z.infer<typeof Result>;

export function isTerminal({ status }: { status: ExecutionStatus }): boolean {
  return status !== "pending" && status !== "running";
}

/** When the latest of `results` ended, or was launched if it has not; an ISO time, which sorts as text. */
export function getLatestTime(results: readonly Result[]): string {
  const times = results.map(({ completed_at, created_at }) => completed_at ?? created_at);
  return times.sort().at(-1) ?? "";
}
