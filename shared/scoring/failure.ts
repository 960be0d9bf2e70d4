import { z } from "zod";

/** The agent answered badly, or cannot take the case. That is a finding, and a retry would only hide it. */
const MODEL_REASONS = ["refused", "truncated", "empty", "unparseable", "too_long", "crashed", "hung"] as const;
/** Worth another try, until the deadline. */
const TRANSIENT_REASONS = ["throttled", "network", "timeout", "provider_error"] as const;
/** Every other call of the run would end the same way. */
const HALTING_REASONS = ["quota_exceeded", "auth_failed", "not_ready", "cost_cap", "cancelled"] as const;
const OTHER_REASONS = ["rejected", "internal"] as const;

export const FailureReason = z.enum([...MODEL_REASONS, ...TRANSIENT_REASONS, ...HALTING_REASONS, ...OTHER_REASONS]);
export type FailureReason = z.infer<typeof FailureReason>;

export const Failure = z.object({ reason: FailureReason, message: z.string() });
export type Failure = z.infer<typeof Failure>;

function isAmong(reasons: readonly FailureReason[]): (failure: Failure) => boolean {
  return (failure) => reasons.includes(failure.reason);
}

/** Any other failure is one of infrastructure: missing evidence, which resume retries. */
export const isModelFailure = isAmong(MODEL_REASONS);
export const isTransient = isAmong(TRANSIENT_REASONS);
export const haltsRun = isAmong(HALTING_REASONS);
