const BASE_STAGGER_MS = 200;
const LONGEST_SQS_DELAY_SECONDS = 900;

/** When execution number `index` (from 0) of a throttled run is due, counted from the launch. */
export function countdownSeconds(index: number, throttleSeconds: number): number {
  return Math.round(index * (BASE_STAGGER_MS + throttleSeconds * 1000)) / 1000;
}

/** The time from the first execution of a throttled run to its last. */
export function dispatchWindowSeconds(count: number, throttleSeconds: number): number {
  return countdownSeconds(Math.max(0, count - 1), throttleSeconds);
}

/** Rounded down, so that a message is never late: its receiver sleeps the rest, or sends it on. Times are epoch ms. */
export function sqsDelaySeconds(dueAt: number, now: number): number {
  return Math.min(LONGEST_SQS_DELAY_SECONDS, Math.max(0, Math.floor((dueAt - now) / 1000)));
}
