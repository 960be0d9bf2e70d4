import { z } from "zod";
import { Demand, PacingRules, Settlement } from "../pacing/budget.ts";

/** What a budget's dispatcher is told. Each is harmless when it arrives twice. */
export const PacingEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("join"), run_id: z.int(), rules: PacingRules, work_key: z.string() }),
  z.object({ type: z.literal("ask"), run_id: z.int(), rules: PacingRules, demand: Demand }),
  z.object({ type: z.literal("settle"), settlement: Settlement }),
  z.object({ type: z.literal("leave"), run_id: z.int() }),
  z.object({ type: z.literal("timer"), at: z.number() }),
]);
export type PacingEvent = z.infer<typeof PacingEvent>;

/** Slow work that names what it works on by one id. */
export const Task = z.object({
  kind: z.enum(["start", "finish", "batch", "gate", "nightly", "rescore", "export", "prune", "trace"]),
  id: z.string(),
});
export type Task = z.infer<typeof Task>;

export const ExecuteJob = z.object({
  kind: z.literal("execute"),
  run_id: z.int(),
  execution_id: z.int(),
  /** The budget that granted this call, and must be told how it went. */
  budget: z.string().optional(),
});
export type ExecuteJob = z.infer<typeof ExecuteJob>;

const PaceJob = z.object({ kind: z.literal("pace"), budget: z.string(), event: PacingEvent });

export const Job = z.discriminatedUnion("kind", [ExecuteJob, PaceJob, Task]);
export type Job = z.infer<typeof Job>;

export const ScheduledJob = z.object({ job: Job, due_at: z.number().optional() });
export type ScheduledJob = z.infer<typeof ScheduledJob>;

export const QueueMessage = ScheduledJob.extend({ format: z.literal(1) });
export type QueueMessage = z.infer<typeof QueueMessage>;
