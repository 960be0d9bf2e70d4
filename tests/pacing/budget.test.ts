import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  admit,
  BudgetState,
  estimateDuration,
  freeSlots,
  isInFlight,
  newBudget,
  settle,
  typicalOutputTokens,
} from "../../shared/pacing/budget.ts";
import { usageOf } from "./simulation.ts";

const T0 = Date.UTC(2027, 0, 1);
const rulesOf = (limits = {}) => ({ limits, timeout_ms: 120_000 });
const RULES = rulesOf();
const demand = (id, input_tokens = 1000) => ({ id, input_tokens, max_output_tokens: 100 });
const demands = (count) => Array.from({ length: count }, (_, index) => demand(100 + index));

function reply(id, change = {}) {
  const usage = usageOf({ input: 1000, output: 100, cached: 0 });
  const rate = { buckets: {}, retry_after_ms: null };
  return { id, outcome: "ok" as const, sent_at: T0, replied_at: T0 + 2000, usage, rate, ...change };
}

const tokenHeaders = (limit, remaining) => ({ buckets: { tokens: { limit, remaining } }, retry_after_ms: null });

/** A budget whose one probe took 2 s and showed this limit. */
function probed(limit, rules = RULES) {
  const state = newBudget();
  admit(state, rules, demand(1), T0);
  settle(state, rules, reply(1, { rate: tokenHeaders(limit, limit - 1100) }), T0 + 2000);
  return state;
}

function admitAll(state, rules, now, offered = demands(300)) {
  const refused = offered.findIndex((call) => "wait_until" in admit(state, rules, call, now));
  return refused === -1 ? offered.length : refused;
}

describe("admit", () => {
  it("sends one probe while nothing is known", () => {
    const state = newBudget();
    expect(admit(state, RULES, demand(1), T0)).toEqual({ start_at: T0 });
    expect(admit(state, RULES, demand(2), T0)).toEqual({ wait_until: null });
    expect([isInFlight(state, 1), isInFlight(state, 2), freeSlots(state, RULES, T0)]).toEqual([true, false, 0]);
  });

  it("books a call once, however often it is offered", () => {
    const state = probed(1e6);
    expect(admit(state, RULES, demand(2), T0 + 3000)).toEqual(admit(state, RULES, demand(2), T0 + 3500));
    expect(state.grants).toHaveLength(1);
  });

  it("lets the lower of a configured and a reported limit win", () => {
    const admitted = (reported, configured) => {
      const rules = rulesOf({ tokens_per_minute: configured });
      return admitAll(probed(reported, rules), rules, T0 + 60_000);
    };
    expect([admitted(11_500, 1e6), admitted(1e6, 11_500)]).toEqual([10, 10]);
  });

  it("follows a configured limit that is changed or removed", () => {
    const state = probed(1e9);
    expect(admitAll(state, rulesOf({ requests_per_minute: 5 }), T0 + 3000)).toBe(5);
    expect(admitAll(state, rulesOf({ concurrency: 7 }), T0 + 3000)).toBe(7);
    expect(admitAll(state, RULES, T0 + 3000)).toBe(256);
  });

  it("follows a reported limit that falls", () => {
    const state = probed(1e6);
    admit(state, RULES, demand(2), T0 + 3000);
    settle(
      state,
      RULES,
      reply(2, { sent_at: T0 + 3000, replied_at: T0 + 5000, rate: tokenHeaders(11_500, 10_400) }),
      T0 + 5000,
    );
    expect(admitAll(state, RULES, T0 + 60_000)).toBeLessThanOrEqual(10);
  });

  it("sends a call that is larger than the bucket once the bucket is full", () => {
    const state = probed(10_000);
    const refusal = admit(state, RULES, demand(2, 50_000), T0 + 2000);
    expect(refusal).toEqual({ wait_until: expect.any(Number) });
    expect(admit(state, RULES, demand(2, 50_000), refusal.wait_until)).toHaveProperty("start_at");
  });

  it("frees the slot of a grant that never settles", () => {
    const state = newBudget();
    admit(state, RULES, demand(1), T0);
    expect(freeSlots(state, RULES, T0 + RULES.timeout_ms)).toBe(0);
    expect(admit(state, RULES, demand(2), T0 + RULES.timeout_ms + 31_000)).toHaveProperty("start_at");
  });

  it("stores a call in flight in under 30 bytes", () => {
    const state = probed(1e9);
    const before = JSON.stringify(state).length;
    const calls = admitAll(
      state,
      RULES,
      T0 + 3000,
      demands(256).map(({ id }) => demand(id + 1e6, 12_000)),
    );
    expect((JSON.stringify(state).length - before) / calls).toBeLessThan(30);
  });
});

describe("settle", () => {
  it("refunds a grant that was never sent", () => {
    const rules = rulesOf({ requests_per_minute: 2 });
    const state = newBudget();
    expect(admitAll(state, rules, T0)).toBe(2);
    settle(state, rules, { id: 100, outcome: "unused" }, T0);
    expect(admit(state, rules, demand(1), T0)).toHaveProperty("start_at");
  });

  it("ignores a repeat and an unknown id", () => {
    const state = probed(1e6);
    const once = structuredClone(state);
    for (const id of [1, 99]) settle(state, RULES, reply(id, { rate: tokenHeaders(10, 0) }), T0 + 2000);
    expect(state).toEqual(once);
  });

  it("pauses every call for Retry-After, and cuts once for the episode", () => {
    const state = probed(1e9);
    admitAll(state, RULES, T0 + 3000, demands(100));
    const rate = { buckets: {}, retry_after_ms: 20_000 };
    for (const { id } of demands(10)) {
      settle(
        state,
        RULES,
        reply(id, { outcome: "throttled", sent_at: T0 + 3000, replied_at: T0 + 3100, rate }),
        T0 + 3100,
      );
    }
    expect(state.window.size).toBeGreaterThan(60);
    for (const { id } of demands(100)) settle(state, RULES, { id, outcome: "unused" }, T0 + 4000);
    expect(admit(state, RULES, demand(2), T0 + 4000)).toHaveProperty("wait_until");
    expect(admit(state, RULES, demand(2), T0 + 23_000)).toEqual({ start_at: T0 + 23_100 });
  });

  it("keeps the state storable and able to admit, whatever replies say", async () => {
    const count = fc.oneof(fc.integer({ min: -1, max: 2 }), fc.nat(1e7));
    const step = fc.record({
      id: fc.nat(5),
      input: fc.nat(1e6),
      elapsed: fc.nat(5000),
      took: fc.integer({ min: -50, max: 5000 }),
      outcome: fc.constantFrom(null, "ok", "throttled", "timeout", "error", "unused"),
      usage: fc.option(fc.record({ input: fc.nat(1e6), output: fc.nat(1e4), cached: fc.constant(0) }).map(usageOf)),
      buckets: fc.dictionary(
        fc.constantFrom("requests", "tokens", "input_tokens", "output_tokens"),
        fc.record({ limit: count, remaining: fc.option(count) }),
      ),
    });
    await fc.assert(
      fc.property(fc.array(step, { minLength: 20, maxLength: 60 }), (steps) => {
        const state = newBudget();
        let now = T0;
        for (const { id, input, elapsed, took, outcome, usage, buckets } of steps) {
          now += elapsed;
          const slots = freeSlots(state, RULES, now);
          const alreadyBooked = isInFlight(state, id);
          const admission = admit(state, RULES, demand(id, input), now);
          if ("start_at" in admission && !alreadyBooked) expect(slots).toBeGreaterThan(0);
          if ("wait_until" in admission) expect(admission.wait_until ?? Infinity).toBeGreaterThan(now);
          const rate = { buckets, retry_after_ms: null };
          if (outcome) settle(state, RULES, { id, outcome, sent_at: now - took, replied_at: now, usage, rate }, now);
        }
        expect(BudgetState.safeParse(JSON.parse(JSON.stringify(state))).success).toBe(true);
        expect(admit(state, RULES, demand(9), now + 1e12)).toHaveProperty("start_at");
      }),
    );
  });
});

describe("estimates", () => {
  it("gives none while nothing is known", () => {
    expect(estimateDuration(newBudget(), RULES, demands(10), T0)).toBeNull();
    expect(typicalOutputTokens(newBudget())).toBeNull();
  });

  it("is one latency when there is room, plus the refill when there is not, and changes nothing", () => {
    const state = probed(66_000);
    const before = structuredClone(state);
    expect(estimateDuration(state, RULES, demands(10), T0 + 60_000)).toBe(2);
    expect(estimateDuration(state, RULES, demands(120), T0 + 60_000)).toBeCloseTo(62);
    expect(estimateDuration(state, rulesOf({ concurrency: 2 }), demands(10), T0 + 60_000)).toBe(10);
    expect(typicalOutputTokens(state)).toBe(100);
    expect(state).toEqual(before);
  });
});
