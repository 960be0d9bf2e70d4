import { z } from "zod";
import type { Case } from "../datasets/dataset.ts";
import { costOf } from "../models/cost.ts";
import { estimateTokens } from "../models/model.ts";
import { sum, sumIfKnown } from "../numbers.ts";
import { estimateDuration, typicalOutputTokens } from "../pacing/budget.ts";
import { dispatchWindowSeconds } from "../pacing/countdown.ts";
import type { Steps, Subject } from "../pipelines/pipeline.ts";
import type { Endpoint } from "../providers/endpoint.ts";
import type { Services } from "../services.ts";
import { getBudget } from "../store/budgets.ts";
import { budgetOf } from "./context.ts";
import { BILLED_SHARE } from "./execution.ts";
import type { Pacing } from "./run.ts";

export const Estimate = z.object({
  input_tokens: z.int(),
  output_tokens: z.int(),
  cost_usd: z.number().nullable().describe("Of the target and the judge. Null when a price is unknown."),
  duration_seconds: z.number().nullable().describe("Null until this model's latency or limits are known."),
});
export type Estimate = z.infer<typeof Estimate>;

/** Stands in until the model has answered once. */
const ASSUMED_OUTPUT_TOKENS = 1000;
const ASSUMED_JUDGE_CALL = { input: 1500, output: 200 };

function priced({ price }: Endpoint, input: number, output: number): number | null {
  const uncached = { cache_read_tokens: 0, cache_write_tokens: 0, reasoning_tokens: 0 };
  return costOf({ input_tokens: input, output_tokens: output, ...uncached }, price);
}

interface Work {
  steps: Steps;
  /** One entry for each execution. */
  cases: Case[];
  /** Its request is built in full, which gives the size of all that surrounds a case's text. */
  sample: Subject;
  pacing: Pacing;
}

export async function estimateRun(services: Services, { steps, cases, sample, pacing }: Work): Promise<Estimate> {
  const { inputTokens, maxOutputTokens } = steps.target.prepare(sample, null);
  const surrounding = inputTokens - estimateTokens(sample.text.length);
  const demands = cases.map(({ text_chars }, id) => ({
    id,
    input_tokens: surrounding + estimateTokens(text_chars),
    max_output_tokens: maxOutputTokens,
  }));
  const { endpoint } = steps.target;
  const { budget, rules } = budgetOf(services, endpoint);
  const { state } = await getBudget(services, budget);
  const output = Math.min(typicalOutputTokens(state) ?? ASSUMED_OUTPUT_TOKENS, maxOutputTokens);

  const share = BILLED_SHARE[pacing.mode === "batch" ? "batched" : "live"];
  const costs = demands.map(({ input_tokens }) => priced(endpoint, input_tokens * share, output * share));
  const { input: judgeInput, output: judgeOutput } = ASSUMED_JUDGE_CALL;
  const judgeCosts = steps.judge ? Array(cases.length).fill(priced(steps.judge.endpoint, judgeInput, judgeOutput)) : [];
  const usesTokens = endpoint.protocol !== "builtin";
  const secondsFor = (calls: typeof demands): number | null => estimateDuration(state, rules, calls, Date.now());
  const duration =
    pacing.mode === "throttle"
      ? dispatchWindowSeconds(cases.length, pacing.seconds) + (secondsFor(demands.slice(-1)) ?? 0)
      : secondsFor(demands);
  return {
    input_tokens: usesTokens ? sum(demands.map((demand) => demand.input_tokens)) : 0,
    output_tokens: usesTokens ? output * cases.length : 0,
    cost_usd: sumIfKnown([...costs, ...judgeCosts]),
    duration_seconds: pacing.mode === "batch" ? null : duration,
  };
}
