import { z } from "zod";
import { Exchange } from "../models/exchange.ts";
import { Section } from "../models/model.ts";
import { Price } from "../models/settings.ts";
import { Failure } from "../scoring/failure.ts";
import { isTerminal, Result } from "../scoring/result.ts";
import type { Run, Slot } from "./run.ts";

export const Role = z.enum(["target", "judge"]);
export type Role = z.infer<typeof Role>;

/** A result, with fingerprints of what it was run on and scored against. */
export const StampedResult = Result.extend({ input_hash: z.string().nullable(), labels_hash: z.string().nullable() });
export type StampedResult = z.infer<typeof StampedResult>;

/** An execution's latest call to an HTTP target. Times are epoch milliseconds. */
export const TargetCall = z.object({
  outcome: z.enum(["answered", "timeout", "disconnected", "unreachable"]),
  sent_at: z.number(),
  ended_at: z.number(),
  /** When this execution last found the target unreachable. It outlasts a later answer. */
  unreachable_at: z.number().optional(),
  /** How often it was sent again because it may have timed out behind another case's hang. */
  blocked_retries: z.int().optional(),
});
export type TargetCall = z.infer<typeof TargetCall>;

export const Execution = StampedResult.extend({
  /** Whose call is next, or was last. */
  role: Role,
  /** What the target gave, and the judge's grade: enough to score again with no model call. */
  output: z.unknown(),
  /** The attempts that gave a reply, by the hash that `--reuse` looks up. */
  replies: z.array(z.object({ request_hash: z.string(), attempt: z.int() })),
  retry: z.object({ since: z.number(), failures: z.int() }).nullable(),
  target_call: TargetCall.optional(),
  /** A timeout or disconnection that has yet to be attributed to the case or to an outage. */
  unattributed_failure: Failure.optional(),
  /** While pending, the time before which it must not run; while running, the end of the lease. */
  held_until: z.number(),
  /** How often it was leased. The latest count is the lease's token. */
  leases: z.int(),
  /** The last lease whose holder lived to save its work. */
  saved_lease: z.int(),
});
export type Execution = z.infer<typeof Execution>;

/** One call's evidence. It is stored before the execution learns of it, and never changes. */
export const Attempt = z.object({
  execution_id: z.int(),
  attempt: z.int(),
  role: Role,
  exchange: Exchange,
  sections: z.array(Section),
  request_hash: z.string(),
  price: Price.nullable(),
  delivery: z.enum(["live", "batched", "reused"]),
});
export type Attempt = z.infer<typeof Attempt>;

/** The share of the list price that is billed. */
export const BILLED_SHARE: Record<Attempt["delivery"], number> = { live: 1, batched: 0.5, reused: 0 };

/** An execution has no item until a worker first takes it, so a launch of any size is a few writes. */
export function unstartedExecution(run: Run, executionId: number, slot: Slot): Execution {
  return {
    ...slot,
    execution_id: executionId,
    run_id: run.id,
    config_version: run.config_version,
    status: "pending",
    failure: null,
    skip_reason: null,
    scores: null,
    stale: false,
    reused: false,
    attempts: 0,
    warnings: [],
    target: null,
    judge: null,
    created_at: run.created_at,
    completed_at: null,
    input_hash: null,
    labels_hash: null,
    role: "target",
    output: null,
    replies: [],
    retry: null,
    held_until: 0,
    leases: 0,
    saved_lease: 0,
  };
}

export function isLeased(execution: Execution, now: number): boolean {
  return execution.status === "running" && execution.held_until > now;
}

/** How many workers in a row leased the execution, before its present holder, and saved nothing. */
export function lostLeasesOf({ leases, saved_lease }: Execution): number {
  return leases - saved_lease - 1;
}

/** What a halted run never finished has failed for the halt's reason, until the run is resumed. */
export function afterHalt(execution: Execution, run: Run): Execution {
  if (!run.halt || isTerminal(execution) || isLeased(execution, Date.now())) return execution;
  return { ...execution, status: "failed", failure: run.halt };
}
