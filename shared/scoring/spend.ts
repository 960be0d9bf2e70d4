import { z } from "zod";
import { Usage } from "../models/model.ts";
import { mean, sum, sumIfKnown } from "../numbers.ts";
import { groupByCase, scoresOf } from "./coverage.ts";
import type { Result, Spend } from "./result.ts";

export const SpendTotal = z.object({
  usage: Usage.nullable().describe("Tokens. Null when a reply did not report them."),
  list_cost_usd: z.number().nullable().describe("At list price. Null when unknown."),
  billed_cost_usd: z.number().nullable().describe("After batching and reuse. Null when unknown."),
});
export type SpendTotal = z.infer<typeof SpendTotal>;

export const Latency = z.object({
  mean_ms: z.number().nullable().describe("Per case first, then over cases."),
  p50_ms: z.number().nullable().describe("Over scored executions."),
  p95_ms: z.number().nullable().describe("Over scored executions."),
  total_ms: z.number().nullable().describe("The sum over every timed execution, failed ones too."),
});
export type Latency = z.infer<typeof Latency>;

/** A call that failed before any reply has nothing to price, so it does not make a total unknown. */
export function spendsOf(results: readonly Result[], role: "target" | "judge"): Spend[] {
  return results.flatMap((result) => {
    const spend = result[role];
    const unanswered = result.status !== "completed" && spend?.usage === null && !spend.list_cost_usd;
    return spend && !unanswered ? [spend] : [];
  });
}

function totalUsage(spends: readonly Spend[]): Usage | null {
  const usages = spends.flatMap((spend) => spend.usage ?? []);
  if (usages.length < spends.length) return null;
  const total = (field: keyof Usage): number => sum(usages.map((usage) => usage[field]));
  return {
    input_tokens: total("input_tokens"),
    output_tokens: total("output_tokens"),
    cache_read_tokens: total("cache_read_tokens"),
    cache_write_tokens: total("cache_write_tokens"),
    reasoning_tokens: total("reasoning_tokens"),
  };
}

export function totalSpend(spends: readonly Spend[]): SpendTotal {
  return {
    usage: totalUsage(spends),
    list_cost_usd: sumIfKnown(spends.map((spend) => spend.list_cost_usd)),
    billed_cost_usd: sumIfKnown(spends.map((spend) => spend.billed_cost_usd)),
  };
}

function latenciesOf(results: readonly Result[]): number[] {
  return results.flatMap((result) => result.target?.latency_ms ?? []);
}

export function latencyOf(results: readonly Result[]): Latency {
  const scored = results.filter(scoresOf);
  const ascending = latenciesOf(scored).sort((a, b) => a - b);
  const nearestRank = (share: number): number | null => ascending[Math.ceil(share * ascending.length) - 1] ?? null;
  const timed = latenciesOf(results);
  return {
    mean_ms: mean([...groupByCase(scored).values()].map((replicates) => mean(latenciesOf(replicates)))),
    p50_ms: nearestRank(0.5),
    p95_ms: nearestRank(0.95),
    total_ms: timed.length > 0 ? sum(timed) : null,
  };
}
