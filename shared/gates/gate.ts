import { z } from "zod";
import { StoredBaseline } from "../baselines/baseline.ts";
import { Task } from "../queue/jobs.ts";
import { LaunchRequest } from "../runs/launch-request.ts";
import type { GateSummary } from "../verdicts/verdict.ts";
import { Report } from "../verdicts/verdict.ts";

/** Written down before it is launched, so that whoever steps the gate next can finish launching it. */
export const GateLaunch = z.object({
  /** The first results, or further replicates of one side. */
  side: z.enum(["main", "candidate", "baseline"]),
  request: LaunchRequest,
  run_ids: z.array(z.int()).nullable(),
  refusal: z.string().nullable(),
});
export type GateLaunch = z.infer<typeof GateLaunch>;

export const Gate = z.object({
  id: z.string(),
  caller: z.string(),
  initiated_by: z.string(),
  skip_missing: z.boolean(),
  tolerance: z.number().optional(),
  /** As it was at the launch: an import does not move a gate that is under way. */
  baseline: StoredBaseline,
  /** The catalog at the launch: an edit does not move the gate either. A gate of format 1 has none. */
  catalog_key: z.string().optional(),
  on_decided: Task.nullable(),
  launches: z.array(GateLaunch),
  cancelled: z.boolean(),
  /** Final: resuming a run afterwards does not change it. */
  report: Report.required().nullable(),
  /** Why there will be no report. */
  fault: z.string().nullable(),
});
export type Gate = z.infer<typeof Gate>;

export function unlaunched(side: GateLaunch["side"], request: LaunchRequest): GateLaunch {
  return { side, request, run_ids: null, refusal: null };
}

export function hasEnded({ report, fault }: Gate): boolean {
  return report !== null || fault !== null;
}

export function summariseGate({ id, launches, report, fault }: Gate): GateSummary {
  return { id, run_ids: launches[0]?.run_ids ?? [], decision: report?.gate ?? null, fault };
}
