import { z } from "zod";
import type { Limits } from "../models/settings.ts";
import { Bucket, charge, newBucket, refill } from "./bucket.ts";
import type { PacingRules } from "./call.ts";
import { PastCalls } from "./history.ts";
import { addLoad, expectedLoad, type Load, noLoad, Typical } from "./load.ts";
import { BucketName } from "./rate-report.ts";
import { concurrency, forgetOldCut, newWindow, Window } from "./window.ts";

/** A call in flight: id, start (after `origin`), input estimate, output cap. A tuple, as each round stores them all. */
const Grant = z.tuple([z.number(), z.number(), z.number(), z.number()]);
export type Grant = z.infer<typeof Grant>;

export const BudgetState = z.object({
  format_version: z.literal(1),
  origin: z.number(),
  grants: z.array(Grant),
  history: z.array(PastCalls),
  buckets: z.array(Bucket),
  typical: Typical,
  window: Window,
});
export type BudgetState = z.infer<typeof BudgetState>;

/** How long after its timeout a call may still settle. */
const SETTLE_MARGIN_MS = 30_000;

export function newBudget(): BudgetState {
  const typical = { replies: 0, guessed: 0, counted: 0, uncached: 0, output: 0 };
  return { format_version: 1, origin: 0, grants: [], history: [], buckets: [], typical, window: newWindow() };
}

export function startOf(state: BudgetState, grant: Grant): number {
  return state.origin + grant[1];
}

export function loadOf(state: BudgetState, grant: Grant): Load {
  return expectedLoad(grant[2], grant[3], state.typical);
}

export function loadInFlight(state: BudgetState): Load {
  return state.grants.reduce((total, grant) => addLoad(total, loadOf(state, grant)), noLoad());
}

export function mostInFlight(state: BudgetState, { limits }: PacingRules): number {
  const limitsKnown = state.buckets.length > 0 || limits.concurrency !== undefined;
  return Math.min(concurrency(state.window, limitsKnown), limits.concurrency ?? Infinity);
}

/** Takes a grant out of flight and charges the buckets with what it came to. */
export function close(state: BudgetState, grant: Grant, load: Load): void {
  state.grants.splice(state.grants.indexOf(grant), 1);
  for (const bucket of state.buckets) charge(bucket, load);
}

/** Configured limits are buckets of their own beside those from headers, so the lower of the two binds. */
function followConfig(state: BudgetState, limits: Limits, now: number): void {
  for (const name of BucketName.options) {
    const limit = limits[`${name}_per_minute`];
    const bucket = state.buckets.find((known) => known.name === name && known.source === "config");
    if (limit === undefined) state.buckets = state.buckets.filter((known) => known !== bucket);
    else if (bucket) bucket.limit = limit;
    else state.buckets.push(newBucket(name, "config", limit, now));
  }
}

/** Brings the state up to `now`, and returns the load that is in flight. */
export function advance(state: BudgetState, rules: PacingRules, now: number): Load {
  followConfig(state, rules.limits, now);
  forgetOldCut(state.window, now);
  const inFlight = state.buckets.length > 0 ? loadInFlight(state) : noLoad();
  for (const bucket of state.buckets) refill(bucket, inFlight, now);
  const expired = state.grants.filter((grant) => startOf(state, grant) + rules.timeout_ms + SETTLE_MARGIN_MS < now);
  for (const grant of expired) close(state, grant, loadOf(state, grant));
  return expired.length > 0 ? loadInFlight(state) : inFlight;
}
