import type { BucketName, RateReport } from "../../shared/pacing/rate-report.ts";

export interface CallSize {
  /** Characters / 4. */
  guessed: number;
  /** As the provider counts it, with `cached` among it. */
  input: number;
  cached: number;
  output: number;
  cap: number;
}

/** What a bucket takes when a call arrives, and what it has taken in all once the call replies. */
type Charge = (call: CallSize) => [onArrival: number, inTheEnd?: number];

const CHARGES = {
  request: () => [1],
  input: (call) => [call.input],
  "guessed input": (call) => [call.guessed],
  "uncached input": (call) => [call.input - call.cached],
  "input and output": (call) => [call.input + call.output],
  "input, then output": (call) => [call.input, call.input + call.output],
  "input or cap": (call) => [Math.max(call.guessed, call.cap)],
  "input and cap": (call) => [call.input + call.cap],
  "input and cap, refunded": (call) => [call.input + call.cap, call.input + call.output],
  "input with a surcharge": (call) => [call.input * 1.08 + 40],
  "three characters a token": (call) => [(call.guessed * 4) / 3],
  "output afterwards": (call) => [0, call.output],
  "output at once": (call) => [call.output],
  "cap, refunded": (call) => [call.cap, call.output],
} satisfies Record<string, Charge>;

export interface LimitSettings {
  name: BucketName;
  perMinute: number;
  charge: keyof typeof CHARGES;
  /** A minute's worth unless given. */
  capacity?: number;
  /** Left out of the headers. */
  hidden?: boolean;
  /** The share of the refill that another client on the same key takes. */
  takenByOthers?: number;
}

export interface ProviderBehaviour {
  limits: LimitSettings[];
  headers: "arrival" | "reply" | "none";
  roundsToThousands?: boolean;
  omitsRetryAfter?: boolean;
}

export type Arrival = { refused: RateReport } | { reply: (now: number) => RateReport };

function chargeOf(limit: LimitSettings, call: CallSize) {
  const charge: Charge = CHARGES[limit.charge];
  const [onArrival, inTheEnd = onArrival] = charge(call);
  return { onArrival, inTheEnd };
}

const capacityOf = (limit: LimitSettings) => limit.capacity ?? limit.perMinute;
const refillPerMs = (limit: LimitSettings) => (limit.perMinute * (1 - (limit.takenByOthers ?? 0))) / 60_000;

/** A provider's rate limiter, with no clock of its own. It shares no code with the pacing that it is there to test. */
export class RateLimitModel {
  readonly #behaviour: ProviderBehaviour;
  readonly #buckets: { limit: LimitSettings; level: number }[];
  #refilledAt = 0;

  constructor(behaviour: ProviderBehaviour) {
    this.#behaviour = behaviour;
    this.#buckets = behaviour.limits.map((limit) => ({ limit, level: capacityOf(limit) }));
  }

  arrive(call: CallSize, now: number): Arrival {
    this.#refill(now);
    const waits = this.#buckets.map(({ limit, level }) => {
      const needed = Math.min(capacityOf(limit), Math.max(1, chargeOf(limit, call).onArrival));
      return (needed - level) / refillPerMs(limit);
    });
    const wait = Math.max(0, ...waits);
    if (wait > 0)
      return { refused: this.#report(this.#behaviour.omitsRetryAfter ? null : Math.ceil(wait / 1000) * 1000) };

    for (const bucket of this.#buckets) bucket.level -= chargeOf(bucket.limit, call).onArrival;
    const onArrival = this.#report(null);
    return {
      reply: (repliedAt) => {
        this.#refill(repliedAt);
        for (const bucket of this.#buckets) {
          const charge = chargeOf(bucket.limit, call);
          bucket.level = Math.min(capacityOf(bucket.limit), bucket.level + charge.onArrival - charge.inTheEnd);
        }
        return this.#behaviour.headers === "reply" ? this.#report(null) : onArrival;
      },
    };
  }

  #refill(now: number) {
    for (const bucket of this.#buckets) {
      const gained = (now - this.#refilledAt) * refillPerMs(bucket.limit);
      bucket.level = Math.min(capacityOf(bucket.limit), bucket.level + gained);
    }
    this.#refilledAt = now;
  }

  #report(retryAfterMs: number | null): RateReport {
    const shown = this.#buckets.filter(({ limit }) => !limit.hidden && this.#behaviour.headers !== "none");
    const buckets = shown.map(({ limit, level }) => {
      const rounded = this.#behaviour.roundsToThousands && limit.name !== "requests";
      const remaining = rounded ? Math.round(level / 1000) * 1000 : Math.floor(level);
      return [limit.name, { limit: limit.perMinute, remaining: Math.max(0, remaining) }];
    });
    return { buckets: Object.fromEntries(buckets), retry_after_ms: retryAfterMs };
  }
}

/** The shortest time in which the limits let all these calls start: what exceeds a full bucket, over its refill. */
export function refillWaitMs(limits: LimitSettings[], calls: CallSize[]): number {
  const waits = limits.map((limit) => {
    const total = calls.reduce((sum, call) => sum + chargeOf(limit, call).inTheEnd, 0);
    return (total - capacityOf(limit)) / refillPerMs(limit);
  });
  return Math.max(0, ...waits);
}
