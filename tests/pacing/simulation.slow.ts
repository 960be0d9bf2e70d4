import { describe, expect, it } from "vitest";
import type { LimitSettings } from "../support/rate-limit-model.ts";
import { ACCOUNTING_CHANGES, separateLimits, TIGHT, tokenLimit, WORKLOAD_CHANGES } from "./scenarios.ts";
import { type Scenario, simulateTwice } from "./simulation.ts";

const SEEDS = [1, 2];

function simulate(change: Partial<Scenario>) {
  return SEEDS.flatMap((seed) => simulateTwice({ ...TIGHT, ...change }, seed));
}

function expectPaced(change: Partial<Scenario>, mostOverFloor: number, mostThrottledShare = Infinity) {
  for (const run of simulate(change)) {
    expect(run).toMatchObject({ lost: 0, timeouts: 0 });
    expect(run.ratio).toBeLessThanOrEqual(mostOverFloor);
    expect(run.throttledShare).toBeLessThanOrEqual(mostThrottledShare);
  }
}

describe.each(["arrival", "reply"] as const)("with headers written on %s", (headers) => {
  it.each(Object.entries(ACCOUNTING_CHANGES))("learns the accounting: %s", (name, change) => {
    // The floor counts only what is charged in the end, so no schedule meets it while caps are held.
    // A header that follows the refund hides the cap from the probe, too.
    const capHeld = name === "output binds, cap refunded";
    expectPaced({ ...change, headers }, capHeld ? 1.15 : 1.1, capHeld && headers === "reply" ? 0.06 : 0.03);
  });

  it.each(Object.entries(WORKLOAD_CHANGES))("keeps to the limit: %s", (_name, change) => {
    expectPaced({ ...change, headers }, 1.1, 0.03);
  });

  it("keeps to a small tier", () => expectPaced({ headers, calls: 40, limits: tokenLimit(100_000) }, 1.1, 0.03));

  it.each<[string, Partial<Scenario>]>([
    ["one bucket", { limits: tokenLimit(2_000_000) }],
    ["separate buckets", { ...separateLimits(2_000_000, 400_000, "output afterwards"), cap: 8192 }],
  ])("starts a roomy run after one probe, and the next all at once: %s", (_name, change) => {
    const [first, second] = simulate({ ...change, headers });
    expect(first.span).toBeLessThan(6200);
    expect(second.span).toBeLessThan(3100);
  });

  it("is not misled by short outputs coming back first", () => {
    const limits = separateLimits(2_000_000, 50_000, "output at once");
    expectPaced(
      { ...limits, headers, output: [100, 1500], cap: 8192, latency: [500, 500], msPerOutputToken: 5 },
      1.15,
      0.1,
    );
  });

  it("keeps going when headers show only a second's worth of requests", () => {
    const limits: LimitSettings[] = [{ name: "requests", perMinute: 600, charge: "request", capacity: 10 }];
    expectPaced({ headers, limits, calls: 300 }, 1.1, 0.03);
  });

  it("shares a key with another client", () => {
    const limits: LimitSettings[] = [{ name: "tokens", perMinute: 450_000, charge: "input", takenByOthers: 0.25 }];
    expectPaced({ headers, limits }, 1.15, 0.15);
  });
});

describe("without headers", () => {
  it.each([false, true])("finds the limit (Retry-After left out: %s)", (omitsRetryAfter) => {
    expectPaced({ headers: "none", omitsRetryAfter }, 1.3);
    expectPaced({ headers: "none", omitsRetryAfter, calls: 40, limits: tokenLimit(100_000) }, 1.3);
  });

  it("keeps to a configured limit", () => {
    expectPaced({ headers: "none", configured: { tokens_per_minute: 450_000 } }, 1.1, 0);
  });

  it.each<Partial<Scenario>>([
    { serverSlots: 1, latency: [3000, 3000] },
    { serverSlots: 1, latency: [1000, 15_000] },
    { serverSlots: 1, latency: [70_000, 70_000] },
    { serverSlots: 4, latency: [1000, 25_000] },
  ])("keeps a local server busy and never floods it: %j", (server) => {
    expectPaced({ ...server, limits: [] }, 1.1);
  });

  it("reaches full concurrency in five rounds, and remembers it", () => {
    const [first, second] = simulate({ limits: [], calls: 250 });
    expect(first.span).toBeLessThan(5.2 * 3000);
    expect(second.span).toBeLessThan(3100);
  });

  it("finds that a slow model works in parallel", () => {
    const [first] = simulate({ limits: [], latency: [45_000, 55_000] });
    expect(first.span).toBeLessThan(20 * 50_000);
  });
});

it("spreads calls out when a minute's limit is enforced by the second", () => {
  const perMinute: LimitSettings = { name: "requests", perMinute: 60, charge: "request" };
  expectPaced({ limits: [perMinute, { ...perMinute, capacity: 1, hidden: true }] }, 1.4);
});
