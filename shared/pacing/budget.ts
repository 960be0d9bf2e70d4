import { waitForAll, waitForRoom } from "./bucket.ts";
import type { Demand, PacingRules } from "./call.ts";
import { addLoad, expectedLoad, noLoad } from "./load.ts";
import { advance, type BudgetState, mostInFlight, startOf } from "./state.ts";
import { recordStart, spacingMs } from "./window.ts";

export { Demand, PacingRules, Settlement } from "./call.ts";
export { settle } from "./settle.ts";
export { BudgetState, newBudget } from "./state.ts";

/** A start time, or when to ask again: at a time, or (null) once a call settles. Any settlement may bring it nearer. */
export type Admission = { start_at: number } | { wait_until: number | null };

/** How far ahead a call is booked. Its worker sleeps until then. */
const LOOKAHEAD_MS = 1000;

/** Books the call if it can start within a second. Asking again for a call in flight books nothing more. */
export function admit(state: BudgetState, rules: PacingRules, demand: Demand, now: number): Admission {
  const inFlight = advance(state, rules, now);
  const booked = state.grants.find(([id]) => id === demand.id);
  if (booked) return { start_at: startOf(state, booked) };
  if (state.grants.length >= mostInFlight(state, rules)) return { wait_until: null };

  const load = expectedLoad(demand.input_tokens, demand.max_output_tokens, state.typical);
  const roomAt = state.buckets.map((bucket) => now + waitForRoom(bucket, inFlight, load));
  const startAt = Math.ceil(Math.max(now, state.window.paused_until, state.window.next_start_at, ...roomAt));
  // Asking halfway through the lookahead leaves a late timer some slack.
  if (startAt > now + LOOKAHEAD_MS) return { wait_until: startAt - LOOKAHEAD_MS / 2 };

  if (state.grants.length === 0) state.origin = startAt;
  state.grants.push([demand.id, startAt - state.origin, demand.input_tokens, demand.max_output_tokens]);
  recordStart(state.window, startAt, state.grants.length);
  return { start_at: startAt };
}

export function isInFlight(state: BudgetState, id: number): boolean {
  return state.grants.some(([granted]) => granted === id);
}

/** An upper bound on the calls that `admit` would take now. It is 0 only when a call must settle first. */
export function freeSlots(state: BudgetState, rules: PacingRules, now: number): number {
  const inFlight = advance(state, rules, now);
  const slots = Math.max(0, mostInFlight(state, rules) - state.grants.length);
  const smallest = { ...noLoad(), calls: 1 };
  const blocked =
    state.window.paused_until > now + LOOKAHEAD_MS ||
    state.buckets.some((bucket) => waitForRoom(bucket, inFlight, smallest) > LOOKAHEAD_MS);
  return Math.min(slots, blocked ? 1 : 1 + Math.floor(LOOKAHEAD_MS / spacingMs(state.window)));
}

export function typicalOutputTokens(state: BudgetState): number | null {
  return state.typical.replies > 0 ? Math.round(state.typical.output) : null;
}

/** Seconds until the last of these calls would reply; null while nothing that is known says. Changes nothing. */
export function estimateDuration(
  stored: BudgetState,
  rules: PacingRules,
  demands: readonly Demand[],
  now: number,
): number | null {
  if (demands.length === 0) return 0;
  const state = structuredClone(stored);
  const load = demands.reduce(
    (total, demand) => addLoad(total, expectedLoad(demand.input_tokens, demand.max_output_tokens, state.typical)),
    advance(state, rules, now),
  );
  const { window } = state;
  const calls = demands.length + state.grants.length;
  const lastStartMs = Math.max(
    (Math.ceil(calls / mostInFlight(state, rules)) - 1) * window.latency.mean_ms,
    Math.max(0, window.paused_until - now) + (demands.length - 1) * spacingMs(window),
    ...state.buckets.map((bucket) => waitForAll(bucket, load)),
  );
  return window.latency.replies === 0 && lastStartMs === 0 ? null : (lastStartMs + window.latency.mean_ms) / 1000;
}
