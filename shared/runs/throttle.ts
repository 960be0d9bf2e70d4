import { countdownSeconds } from "../pacing/countdown.ts";
import type { Store } from "../store/store.ts";
import { findThrottleState, replaceThrottleState } from "../store/throttles.ts";
import type { Execution } from "./execution.ts";
import type { Run } from "./run.ts";

/** A call may be late by this share of the interval without delaying the calls after it. */
const JITTER_SHARE = 0.15;
/** A resume starts a new countdown, whose first call waits out at most this much of the last interval. */
const MAX_RESUME_DELAY_MS = 5000;

/**
 * Claims a throttled run's next call for `execution`. Returns null when it may call now, and otherwise the epoch
 * milliseconds at which to try again.
 *
 * Message delays alone cannot hold the rate: a resume sends a second countdown, and after a restart every overdue
 * message arrives at once.
 */
export async function claimThrottleSlot(store: Store, run: Run, execution: Execution): Promise<number | null> {
  if (run.pacing.mode !== "throttle" || execution.role !== "target") return null;
  const { execution_id } = execution;
  const intervalMs = countdownSeconds(1, run.pacing.seconds) * 1000;
  for (;;) {
    const state = await findThrottleState(store, run.id);
    const now = Date.now();
    const resumeLimit = state && state.epoch < run.epoch ? run.started_at + MAX_RESUME_DELAY_MS : Infinity;
    const nextCallAt = Math.min(state?.next_call_at ?? 0, resumeLimit);
    if (state && now < nextCallAt) {
      // Each keeps its position behind the latest call, so that they do not all compete for every slot.
      return Math.round(nextCallAt + Math.max(0, execution_id - state.execution_id - 1) * intervalMs);
    }
    const slotAt = Math.max(nextCallAt, now - JITTER_SHARE * intervalMs);
    const claimed = { execution_id, epoch: run.epoch, next_call_at: Math.round(slotAt + intervalMs) };
    if (await replaceThrottleState(store, run.id, state, claimed)) return null;
  }
}
