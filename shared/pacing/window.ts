import { z } from "zod";
import type { SentCall } from "./call.ts";
import { Latency, learnLatency, newLatency, safeQueueLength, showsQueueing, worthOneMore } from "./latency.ts";

const Cut = z.object({
  at: z.number(),
  cause: z.enum(["throttled", "timeout"]),
  /** The window's size after the first failure. */
  size: z.number(),
  /** The calls that led up to this episode, and how many of them failed. */
  started: z.number(),
  failed: z.number(),
});

/** Adaptive concurrency, for whatever the buckets do not explain. */
export const Window = z.object({
  /** Calls at once. It may be a fraction: after throttling, starts are spread out to this many per latency. */
  size: z.number(),
  /** The most calls that were in flight together since the last cut. */
  peak: z.number(),
  /** The calls that were started since the last cut. */
  started: z.number(),
  /** The last cut, until it is forgotten. */
  cut: Cut.nullable(),
  next_start_at: z.number(),
  paused_until: z.number(),
  latency: Latency,
});
export type Window = z.infer<typeof Window>;

const MOST_IN_FLIGHT = 256;
const SLOW_START_FACTOR = 4;
const CUT_FACTOR = 0.75;
/** Keeps an episode of two or three calls from counting as a total failure. */
const ASSUMED_SURVIVORS = 2;
const GENTLE_GROWTH = 0.08;
const ROUNDS_TO_RECOVER = 12;
const LONGEST_RECOVERY_MS = 60_000;
const SMALLEST_SIZE = 1 / 30;
const SHORTEST_ROUND_MS = 1000;
const DEFAULT_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;
const FORGET_CUT_MS = 300_000;

export function newWindow(): Window {
  return { size: 1, peak: 0, started: 0, cut: null, next_start_at: 0, paused_until: 0, latency: newLatency() };
}

/** Known limits are trusted to do the pacing until a call is throttled or times out in spite of them. */
export function concurrency(window: Window, limitsKnown: boolean): number {
  return limitsKnown && !window.cut ? MOST_IN_FLIGHT : Math.ceil(window.size);
}

function roundMs(window: Window): number {
  return Math.max(SHORTEST_ROUND_MS, window.latency.mean_ms);
}

/** The time between starts. A limit that is enforced by the second refuses a burst however small the window is. */
export function spacingMs(window: Window): number {
  return window.cut?.cause === "throttled" ? roundMs(window) / window.size : 0;
}

export function recordStart(window: Window, startAt: number, inFlight: number): void {
  window.peak = Math.max(window.peak, inFlight);
  window.started += 1;
  window.next_start_at = window.cut ? startAt + spacingMs(window) : 0;
}

/** A cut stays while calls queue at the server, or its known limits would let the next burst flood it again. */
export function forgetOldCut(window: Window, now: number): void {
  const { cut, latency } = window;
  if (cut && now - cut.at > FORGET_CUT_MS && !showsQueueing(latency, latency.mean_ms)) window.cut = null;
}

/** After a cut, growth starts gently and reaches a doubling per round if no further trouble comes. */
function grownSize(window: Window, now: number): number {
  const { size, peak, cut } = window;
  const inUse = Math.max(size, peak * SLOW_START_FACTOR);
  if (!cut) return Math.min(size + SLOW_START_FACTOR - 1, inUse);
  const recoveryMs = Math.min(LONGEST_RECOVERY_MS, ROUNDS_TO_RECOVER * Math.max(roundMs(window), spacingMs(window)));
  const step = Math.min(1, GENTLE_GROWTH + Math.max(0, (now - cut.at) / recoveryMs) ** 3);
  return size + step * Math.min(1, size);
}

/** Grows the window, unless latency shows that more calls would only queue at the server. */
export function recordSuccess(window: Window, call: SentCall, timeoutMs: number): void {
  const took = call.replied_at - call.sent_at;
  learnLatency(window.latency, call);
  const { latency, size } = window;
  const safeSize = safeQueueLength(latency, timeoutMs);
  const queueing = showsQueueing(latency, took);
  if (worthOneMore(latency, size, took, timeoutMs)) {
    window.size = Math.min(grownSize(window, call.replied_at), Math.max(safeSize, size + 1), MOST_IN_FLIGHT);
  } else if (size <= safeSize && !queueing) {
    window.size = Math.min(grownSize(window, call.replied_at), safeSize, MOST_IN_FLIGHT);
  } else if (size > safeSize && (queueing || took > timeoutMs / 2)) {
    window.size = Math.max(safeSize, size - 1);
  }
}

export function pause(window: Window, call: SentCall, explained: boolean): void {
  const wanted = call.rate.retry_after_ms ?? (explained ? 0 : DEFAULT_PAUSE_MS);
  window.paused_until = Math.max(window.paused_until, call.replied_at + Math.min(wanted, LONGEST_PAUSE_MS));
}

/**
 * Cuts once for each episode; calls that were granted before the cut belong to it. The cut is deeper by the share of
 * calls that failed, so that a burst far over the limit takes one episode to mend and not ten.
 */
export function cut(window: Window, cause: "throttled" | "timeout", grantedAt: number, now: number): void {
  if (!window.cut || grantedAt > window.cut.at) {
    const at = Math.max(now, window.next_start_at - spacingMs(window));
    const size = (window.cut ? window.size : window.peak) * CUT_FACTOR;
    window.cut = { at, cause, size, started: window.started, failed: 0 };
    window.peak = 0;
    window.started = 0;
  }
  const { size, started } = window.cut;
  const survivors = 1 - window.cut.failed++ / (started + ASSUMED_SURVIVORS);
  const smallest = cause === "timeout" ? 1 : Math.max(SMALLEST_SIZE, Math.min(1, size));
  window.size = Math.max(smallest, size * survivors);
}
