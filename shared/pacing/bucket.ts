import { z } from "zod";
import { ACCOUNTINGS, type Accounting, reserved, withSurcharge } from "./accounting.ts";
import type { Load } from "./load.ts";
import { BucketName } from "./rate-report.ts";

/** The bucket as it stands if one accounting is the true one. */
export const Fit = z.object({
  /** Before what is reserved for calls in flight. */
  level: z.number(),
  /** How far recent headers were from this fit. */
  miss: z.number(),
  /** The share that each call seems to cost beyond its accounting, as when a limiter counts tokens its own way. */
  surcharge: z.number(),
  /** How much more the bucket recently lost than this fit expected, as when another client uses the key. */
  leak: z.number(),
  /** How far recent charges were from what was expected of them, either way. */
  scatter: z.number(),
});
export type Fit = z.infer<typeof Fit>;

/** A per-minute limit: a level that refills continuously, up to one minute's worth. */
export const Bucket = z.object({
  name: BucketName,
  source: z.enum(["config", "headers"]),
  limit: z.number(),
  /** No header has shown more than a second's worth of requests, so it may hold no more. */
  by_the_second: z.boolean(),
  refilled_at: z.number(),
  /** One for each of the bucket's accountings, in their order; only the first until a header gives a level. */
  fits: z.array(Fit),
  /** The recent charges, against which a leak is measured. */
  volume: z.number(),
});
export type Bucket = z.infer<typeof Bucket>;

const MINUTE_MS = 60_000;
/** Refill that is left unspent, since calls do not arrive exactly when they were granted. */
const MARGIN_MS = 250;
const SCATTER_MARGIN = 2;
/** A fit stays in play until it misses by this many times what the best one does. */
const PLAUSIBLE_MISS_RATIO = 1.5;

export function newBucket(name: BucketName, source: Bucket["source"], limit: number, fullAt: number): Bucket {
  return {
    name,
    source,
    limit,
    by_the_second: false,
    refilled_at: fullAt,
    fits: [{ level: limit, miss: 0, surcharge: 0, leak: 0, scatter: 0 }],
    volume: 0,
  };
}

export function refillOver(bucket: Bucket, milliseconds: number): number {
  return (bucket.limit * milliseconds) / MINUTE_MS;
}

export function capacityOf(bucket: Bucket): number {
  return bucket.by_the_second ? Math.max(1, refillOver(bucket, 1000)) : bucket.limit;
}

export function forEachFit(bucket: Bucket, visit: (fit: Fit, accounting: Accounting) => void): void {
  ACCOUNTINGS[bucket.name].forEach((accounting, index) => {
    const fit = bucket.fits[index];
    if (fit) visit(fit, withSurcharge(accounting, fit.surcharge));
  });
}

/** The largest value among the fits that the headers have not ruled out. */
function worstPlausible(bucket: Bucket, measure: (fit: Fit, accounting: Accounting) => number): number {
  const misses = bucket.fits.map((fit) => fit.miss);
  const likelyMiss = Math.min(...misses.filter((_miss, index) => !ACCOUNTINGS[bucket.name][index]?.unlikely));
  const tolerance = Math.min(...misses) * PLAUSIBLE_MISS_RATIO + bucket.volume / 200;
  let worst = -Infinity;
  forEachFit(bucket, (fit, accounting) => {
    if (accounting.unlikely && fit.miss >= likelyMiss) return;
    if (fit.miss <= tolerance) worst = Math.max(worst, measure(fit, accounting));
  });
  return worst;
}

export function refill(bucket: Bucket, inFlight: Load, now: number): void {
  const gained = refillOver(bucket, Math.max(0, now - bucket.refilled_at));
  bucket.refilled_at = Math.max(now, bucket.refilled_at);
  forEachFit(bucket, (fit, accounting) => {
    fit.level = Math.min(fit.level + gained, capacityOf(bucket) + reserved(accounting, inFlight));
  });
}

export function charge(bucket: Bucket, load: Load): void {
  forEachFit(bucket, (fit, accounting) => {
    fit.level -= accounting.inTheEnd(load);
  });
}

/** The most that a call may need to find in the bucket on arrival. */
export function likelyCharge(bucket: Bucket, load: Load): number {
  return worstPlausible(bucket, (_fit, accounting) => reserved(accounting, load));
}

/** Milliseconds until there is room for one more call. A call larger than the bucket waits for a full one. */
export function waitForRoom(bucket: Bucket, inFlight: Load, call: Load): number {
  const shortfall = worstPlausible(bucket, (fit, accounting) => {
    const held = reserved(accounting, inFlight);
    const own = accounting.onArrival(call);
    // A leak adds up over the calls in flight, while their scatter partly cancels out.
    const scatter = (SCATTER_MARGIN * fit.scatter) / Math.sqrt(inFlight.calls + 1);
    const doubt = (fit.leak + scatter) / Math.max(1, bucket.volume);
    const wanted = own + refillOver(bucket, MARGIN_MS) + Math.min(1, doubt) * (held + own);
    return Math.min(wanted, capacityOf(bucket)) - (fit.level - held);
  });
  return Math.max(0, shortfall / refillOver(bucket, 1));
}

/** Milliseconds until the last of many calls can start. */
export function waitForAll(bucket: Bucket, load: Load): number {
  const shortfall = worstPlausible(bucket, (fit, accounting) => accounting.inTheEnd(load) - fit.level);
  return Math.max(0, shortfall / refillOver(bucket, 1));
}
