import type { LimitSettings } from "../support/rate-limit-model.ts";
import type { Scenario } from "./simulation.ts";

type Change = Partial<Scenario>;

const requests = (perMinute: number): LimitSettings => ({ name: "requests", perMinute, charge: "request" });

export function tokenLimit(perMinute: number, charge: LimitSettings["charge"] = "input"): LimitSettings[] {
  return [requests(5000), { name: "tokens", perMinute, charge }];
}

export function separateLimits(input: number, output: number, charge: LimitSettings["charge"]): Change {
  const limits: LimitSettings[] = [
    requests(1000),
    { name: "input_tokens", perMinute: input, charge: "uncached input" },
    { name: "output_tokens", perMinute: output, charge },
  ];
  return { limits, roundsToThousands: true };
}

/** 100 articles of 10 to 50 KB, answered in 3 s, at 450,000 tokens a minute. */
export const TIGHT: Scenario = {
  calls: 100,
  input: [2500, 12_500],
  output: [50, 400],
  cap: 4096,
  countRatio: [1, 1],
  latency: [3000, 3000],
  lag: [5, 50],
  timeoutMs: 120_000,
  headers: "arrival",
  limits: tokenLimit(450_000),
};

export const ACCOUNTING_CHANGES: Record<string, Change> = {
  ...Object.fromEntries(
    (
      [
        "input",
        "guessed input",
        "input and output",
        "input, then output",
        "input or cap",
        "input and cap",
        "input and cap, refunded",
        "input with a surcharge",
        "three characters a token",
      ] as const
    ).map((charge) => [charge, { limits: tokenLimit(450_000, charge) }]),
  ),
  "requests bind": { limits: [requests(60), ...tokenLimit(20_000_000).slice(1)] },
  "separate buckets, input binds": separateLimits(450_000, 90_000, "output afterwards"),
  "separate buckets, half cached": { ...separateLimits(225_000, 90_000, "output afterwards"), cachedShare: 0.5 },
  "separate buckets, output limit under the cap": {
    ...separateLimits(450_000, 8000, "output afterwards"),
    output: [10, 30],
    cap: 8192,
  },
  "output binds, charged afterwards": { ...separateLimits(2e6, 60_000, "output afterwards"), output: [500, 1500] },
  "output binds, charged at once": { ...separateLimits(2e6, 60_000, "output at once"), output: [500, 1500] },
  "output binds, cap refunded": { ...separateLimits(2e6, 60_000, "cap, refunded"), output: [500, 1500], cap: 2000 },
};

export const WORKLOAD_CHANGES: Record<string, Change> = {
  plain: {},
  instant: { latency: [2, 10] },
  "uneven latency": { latency: [500, 8000] },
  slow: { latency: [12_000, 18_000], calls: 200 },
  "late dispatch": { lag: [5, 1000] },
  "small calls": { input: [500, 2500], calls: 500 },
  "large calls": { input: [20_000, 60_000], calls: 30 },
  "more tokens than guessed": { countRatio: [1.15, 1.45] },
  "fewer tokens than guessed": { countRatio: [0.75, 0.85], calls: 130 },
  "barely over": { calls: 75 },
};
