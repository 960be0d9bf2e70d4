const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 16_000;

/** The wait after failed attempt number `attempt` (from 1). It is never shorter than the provider's Retry-After. */
export function retryDelayMs(attempt: number, retryAfterMs: number | null, random: () => number): number {
  const backoff = Math.min(LONGEST_DELAY_MS, FIRST_DELAY_MS * 2 ** (attempt - 1));
  const shortest = retryAfterMs === null ? backoff / 2 : Math.max(0, retryAfterMs);
  return Math.ceil(shortest + (random() * backoff) / 2);
}
