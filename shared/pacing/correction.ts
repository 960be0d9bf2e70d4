import { ACCOUNTINGS, type Accounting, reserved } from "./accounting.ts";
import { type Bucket, capacityOf, forEachFit, refillOver } from "./bucket.ts";
import type { SentCall } from "./call.ts";
import type { PastCalls } from "./history.ts";
import { addLoad, type Load, noLoad } from "./load.ts";

/** The time that a request or a reply may spend on the network. */
const TRANSIT_MS = 50;
/** The time from a grant's start to its real send, unless this call shows it to be longer. */
const DISPATCH_LAG_MS = 1000;
/** The weight that past evidence keeps at each reply. */
const MEMORY = 0.95;
/** Longer, since the replies of one large burst can be too vague to tell any accountings apart. */
const MISS_MEMORY = 0.998;
/** Enough for a limiter that counts three characters a token. Beyond it, someone else has drained the bucket. */
const MOST_SURCHARGE = 0.4;
/** How far one header among many moves the surcharge. */
const SURCHARGE_STEP = 0.03;

export interface OpenCall {
  start_at: number;
  load: Load;
}

/** Our own calls, sorted by how far they had come when a header was written. Those that had ended need no place. */
interface Snapshot {
  at: number;
  open: Record<"arrived" | "perhapsArrived", Load>;
  settled: Record<"notSent" | "perhapsArrived" | "running" | "perhapsEnded", Load>;
}

/** What is known about the call whose headers are being read, and about the calls around it. */
export interface Surroundings extends Record<Accounting["headersAt"], Snapshot> {
  own: Load;
  expected: Load;
  refused: boolean;
  alone: boolean;
}

function stageAt(at: number, calls: PastCalls): keyof Snapshot["settled"] | null {
  if (calls.sent_from > at + TRANSIT_MS) return "notSent";
  if (calls.sent_to > at - TRANSIT_MS) return "perhapsArrived";
  if (calls.replied_from > at + TRANSIT_MS) return "running";
  return calls.replied_to > at - TRANSIT_MS ? "perhapsEnded" : null;
}

function snapshot(at: number, lag: number, openCalls: OpenCall[], history: PastCalls[]): Snapshot {
  const open = { arrived: noLoad(), perhapsArrived: noLoad() };
  for (const { start_at, load } of openCalls) {
    if (start_at <= at + TRANSIT_MS) addLoad(start_at + lag < at ? open.arrived : open.perhapsArrived, load);
  }
  const settled = { notSent: noLoad(), perhapsArrived: noLoad(), running: noLoad(), perhapsEnded: noLoad() };
  for (const calls of history) {
    const stage = stageAt(at, calls);
    if (stage) addLoad(settled[stage], calls.load);
  }
  return { at, open, settled };
}

export function survey(
  call: SentCall,
  grant: OpenCall,
  own: Load,
  open: OpenCall[],
  history: PastCalls[],
): Surroundings {
  const lag = DISPATCH_LAG_MS + Math.max(0, call.sent_at - grant.start_at);
  const arrival = snapshot(call.sent_at, lag, open, history);
  addLoad(arrival.settled.running, own);
  const reply = snapshot(call.replied_at, lag, open, history);
  return {
    arrival,
    reply,
    own,
    expected: grant.load,
    refused: call.outcome === "throttled",
    alone: open.length === 0 && history.length === 0,
  };
}

/** The range that a header stands for: some providers round to thousands, and none reports a debt. */
export function trueRemaining(bucket: Bucket, remaining: number): [low: number, high: number] {
  const step = bucket.name !== "requests" && remaining % 1000 === 0 ? 1000 : 1;
  return [remaining > 0 ? remaining - step / 2 : -Infinity, remaining + step];
}

/** The range in which the level lies now, given what remained when the header was written. */
function levelBounds(bucket: Bucket, accounting: Accounting, seen: Snapshot, remaining: number): [number, number] {
  const { onArrival, inTheEnd } = accounting;
  const [low, high] = trueRemaining(bucket, remaining);
  const gained = (since: number): number => refillOver(bucket, Math.max(0, bucket.refilled_at - since));
  const onReply = (load: Load): number => inTheEnd(load) - onArrival(load);
  const { open, settled } = seen;
  const sure = onArrival(open.arrived) - inTheEnd(settled.notSent) - onReply(settled.running);
  const leastUnsure = -inTheEnd(settled.perhapsArrived) - Math.max(0, onReply(settled.perhapsEnded));
  const mostUnsure =
    onArrival(open.perhapsArrived) +
    Math.max(0, -onReply(settled.perhapsArrived)) +
    Math.max(0, -onReply(settled.perhapsEnded));
  return [
    Math.min(capacityOf(bucket), low + gained(seen.at + TRANSIT_MS)) + sure + leastUnsure,
    high + gained(seen.at - TRANSIT_MS) + sure + mostUnsure,
  ];
}

function clamp(value: number, [low, high]: [number, number]): number {
  return Math.min(high, Math.max(low, value));
}

/**
 * How much more than a call's own charge was missing on its arrival. That much is missing at least, and on a first
 * lone call exactly, so this tells accountings apart even when the bucket has long since refilled.
 */
function unexplainedOnArrival(bucket: Bucket, charge: number, remaining: number, exact: boolean): number {
  const predicted = Math.max(0, capacityOf(bucket) - charge);
  const gap = predicted - clamp(predicted, trueRemaining(bucket, remaining));
  return exact ? gap : Math.min(0, gap);
}

function nextSurcharge(surcharge: number, lostShare: number, exact: boolean): number {
  const change = exact ? lostShare : clamp(lostShare, [-1, 1]) * SURCHARGE_STEP;
  return clamp(surcharge + change, [0, MOST_SURCHARGE]);
}

/**
 * Moves each fit just far enough to agree with a header, and scores it by that distance. Replies come back in any
 * order, so a header only bounds the level: taking it as the level would spend the same tokens twice.
 */
export function correct(bucket: Bucket, remaining: number, around: Surroundings): void {
  const [plain] = bucket.fits;
  const first = bucket.fits.length === 1;
  if (first && plain) bucket.fits = ACCOUNTINGS[bucket.name].map(() => ({ ...plain }));
  const shallow = bucket.name === "requests" && remaining <= refillOver(bucket, 1000);
  bucket.by_the_second = shallow && (first || bucket.by_the_second);
  const countsInput = bucket.name === "tokens" || bucket.name === "input_tokens";
  let volume = 0;
  let sharedMiss = Infinity;
  forEachFit(bucket, (fit, accounting) => {
    const own = accounting.onArrival(around.own);
    const [low, high] = levelBounds(bucket, accounting, around[accounting.headersAt], remaining);
    // A provider that charges in full on arrival refuses calls before it is more than one of them in debt.
    const deepestDebt = own > 0 && own >= accounting.inTheEnd(around.own) ? own : Infinity;
    const level = clamp(fit.level, [Math.max(low, -deepestDebt), high]);
    const atArrival = accounting.headersAt === "arrival";
    const exact = atArrival && first && around.alone;
    const unexplained = atArrival ? unexplainedOnArrival(bucket, own, remaining, exact) : 0;
    const lost = exact ? unexplained : fit.level - level;
    const surprise = around.refused ? 0 : reserved(accounting, around.own) - reserved(accounting, around.expected);
    fit.level = level;
    if (countsInput && own > 0) fit.surcharge = nextSurcharge(fit.surcharge, lost / own, exact);
    const miss = Math.max(Math.abs(lost), Math.abs(unexplained));
    fit.miss = fit.miss * MISS_MEMORY + miss;
    sharedMiss = Math.min(sharedMiss, miss);
    volume ||= accounting.inTheEnd(around.own);
    // The first header shows past use, not a leak, and its call was expected to use the whole cap.
    if (first) return;
    fit.leak = Math.floor(Math.max(0, fit.leak * MEMORY + lost));
    fit.scatter = Math.floor(fit.scatter * MEMORY + Math.abs(surprise));
  });
  // A jump that surprises every fit would otherwise drown the differences between them.
  for (const fit of bucket.fits) fit.miss -= Math.max(0, sharedMiss - volume);
  bucket.volume = bucket.volume * MEMORY + volume;
}
