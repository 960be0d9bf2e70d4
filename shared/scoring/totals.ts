import { z } from "zod";
import type { Result } from "./result.ts";
import { latencyOf, spendsOf, totalSpend } from "./spend.ts";

/** What some executions took altogether. A null is unknown, never zero. */
export const Totals = z.object({
  executions: z.int(),
  time_ms: z.number().nullable().describe("The sum of the agent's latencies."),
  tokens: z.number().nullable().describe("The agent's input and output tokens."),
  cost_usd: z.number().nullable().describe("The agent's calls, at list price."),
  judge_cost_usd: z.number().nullable().describe("The judge's calls, at list price."),
});
export type Totals = z.infer<typeof Totals>;

export function totalsOf(results: readonly Result[]): Totals {
  const { usage, list_cost_usd } = totalSpend(spendsOf(results, "target"));
  return {
    executions: results.length,
    time_ms: latencyOf(results).total_ms,
    tokens: usage && usage.input_tokens + usage.output_tokens,
    cost_usd: list_cost_usd,
    judge_cost_usd: totalSpend(spendsOf(results, "judge")).list_cost_usd,
  };
}
