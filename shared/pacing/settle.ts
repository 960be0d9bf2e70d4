import { type Bucket, likelyCharge, newBucket, refill } from "./bucket.ts";
import type { PacingRules, SentCall, Settlement } from "./call.ts";
import { correct, survey, trueRemaining } from "./correction.ts";
import { remember } from "./history.ts";
import { actualLoad, type Load, learnTypical, noLoad } from "./load.ts";
import { BucketName } from "./rate-report.ts";
import { advance, type BudgetState, close, type Grant, loadInFlight, loadOf, startOf } from "./state.ts";
import { cut, pause, recordSuccess } from "./window.ts";

interface Reading {
  bucket: Bucket;
  remaining: number;
}

/** Takes up the limits that a reply names, and returns the levels that it gives. */
function readHeaders(state: BudgetState, call: SentCall, now: number): Reading[] {
  const { buckets } = call.rate;
  // Beside separate buckets, the total only repeats their sum or the tighter of them.
  const separate = buckets.input_tokens && buckets.output_tokens;
  return BucketName.options.flatMap((name) => {
    const reported = buckets[name];
    if (!reported || reported.limit <= 0 || (name === "tokens" && separate)) return [];
    const { limit, remaining } = reported;
    let bucket = state.buckets.find((known) => known.name === name && known.source === "headers");
    if (!bucket) {
      bucket = newBucket(name, "headers", limit, call.sent_at);
      refill(bucket, loadInFlight(state), now);
      state.buckets.push(bucket);
    }
    bucket.limit = limit;
    return remaining === null || remaining < 0 ? [] : [{ bucket, remaining }];
  });
}

/** A refused call still counts as a request. One that failed without saying what it used is taken as typical. */
function chargedLoad(state: BudgetState, grant: Grant, call: SentCall): Load {
  if (call.outcome === "throttled") return { ...noLoad(), calls: 1 };
  if (call.usage) return actualLoad(grant[2], grant[3], call.usage);
  const expected = loadOf(state, grant);
  return { ...expected, output: Math.min(expected.output, Math.ceil(state.typical.output)) };
}

function keepHistory(state: BudgetState, call: SentCall, load: Load): void {
  if (!state.buckets.some((bucket) => bucket.source === "headers")) return;
  const oldestStart = state.grants.reduce((oldest, grant) => Math.min(oldest, startOf(state, grant)), Infinity);
  const { sent_at, replied_at } = call;
  remember(state.history, {
    sent_from: sent_at,
    sent_to: sent_at,
    replied_from: replied_at,
    replied_to: replied_at,
    load,
  });
  state.history = state.history.filter((entry) => entry.replied_to >= oldestStart);
}

function settleSent(state: BudgetState, rules: PacingRules, grant: Grant, call: SentCall, now: number): void {
  const granted = { start_at: startOf(state, grant), load: loadOf(state, grant) };
  const load = chargedLoad(state, grant, call);
  const readings = readHeaders(state, call, now);
  close(state, grant, load);
  // A refund cannot fill a bucket past its limit.
  advance(state, rules, now);
  if (readings.length > 0) {
    const open = state.grants.map((other) => ({ start_at: startOf(state, other), load: loadOf(state, other) }));
    const around = survey(call, granted, load, open, state.history);
    for (const { bucket, remaining } of readings) correct(bucket, remaining, around);
  }
  keepHistory(state, call, load);

  if (call.outcome === "ok") {
    const overtaken = state.grants.filter((other) => startOf(state, other) <= granted.start_at);
    if (call.usage) learnTypical(state.typical, load, overtaken.length);
    recordSuccess(state.window, call, rules.timeout_ms);
  } else if (call.outcome === "timeout") {
    cut(state.window, "timeout", granted.start_at, now);
  } else if (call.outcome === "throttled") {
    const explained = readings.some(
      ({ bucket, remaining }) => trueRemaining(bucket, remaining)[0] < likelyCharge(bucket, granted.load),
    );
    pause(state.window, call, explained);
    if (!explained) cut(state.window, "throttled", granted.start_at, now);
  }
}

/** Ends a grant and learns from its reply. Harmless when repeated, or for an id that is not in flight. */
export function settle(state: BudgetState, rules: PacingRules, settlement: Settlement, now: number): void {
  advance(state, rules, now);
  const grant = state.grants.find(([id]) => id === settlement.id);
  if (!grant) return;
  if (settlement.outcome === "unused") close(state, grant, noLoad());
  else settleSent(state, rules, grant, settlement, now);
}
