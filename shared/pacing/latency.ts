import { z } from "zod";
import type { SentCall } from "./call.ts";
import { runningMean } from "./load.ts";

/** How fast the server answers, as running means over its successful replies. */
export const Latency = z.object({
  replies: z.number(),
  mean_ms: z.number(),
  /** Over calls that cannot have queued, since no other call replied during them. */
  unqueued_replies: z.number(),
  unqueued_ms: z.number(),
  /** The time between replies while calls are waiting: what each call would add to a queue at the server. */
  gap_ms: z.number(),
  latest_gap_ms: z.number(),
  last_reply_at: z.number(),
});
export type Latency = z.infer<typeof Latency>;

/** A wait shorter than this is no sign of a queue, however fast the server can be. */
const HARMLESS_WAIT_MS = 2000;

export function newLatency(): Latency {
  return { replies: 0, mean_ms: 0, unqueued_replies: 0, unqueued_ms: 0, gap_ms: 0, latest_gap_ms: 0, last_reply_at: 0 };
}

export function learnLatency(latency: Latency, call: SentCall): void {
  const took = call.replied_at - call.sent_at;
  const gap = Math.max(0, call.replied_at - Math.max(call.sent_at, latency.last_reply_at));
  latency.replies += 1;
  latency.mean_ms = runningMean(latency.mean_ms, took, latency.replies);
  latency.gap_ms = runningMean(latency.gap_ms, gap, latency.replies);
  latency.latest_gap_ms = runningMean(latency.latest_gap_ms, gap, Math.min(latency.replies, 3));
  if (gap === took) {
    latency.unqueued_replies += 1;
    latency.unqueued_ms = runningMean(latency.unqueued_ms, took, latency.unqueued_replies);
  }
  latency.last_reply_at = Math.max(latency.last_reply_at, call.replied_at);
}

export function showsQueueing(latency: Latency, tookMs: number): boolean {
  return tookMs > Math.max(HARMLESS_WAIT_MS, 4 * latency.unqueued_ms);
}

/** The calls that the server would clear in a third of the timeout, at the pace it has shown; fewer on little evidence. */
export function safeQueueLength(latency: Latency, timeoutMs: number): number {
  const doubtMs = timeoutMs / 20 / latency.replies;
  return Math.max(1, timeoutMs / 3 / (latency.gap_ms + doubtMs));
}

/**
 * Whether to risk one call more than is safe, after a reply that was as quick as an unqueued one. Without this, a
 * model that takes much of the timeout could never show that it works in parallel.
 */
export function worthOneMore(latency: Latency, size: number, tookMs: number, timeoutMs: number): boolean {
  const share = size < 2 ? 0.9 : 0.6;
  const quick = tookMs <= 1.5 * latency.unqueued_ms && latency.mean_ms <= 2.5 * latency.unqueued_ms;
  return quick && (size + 1) * latency.latest_gap_ms < share * timeoutMs;
}
