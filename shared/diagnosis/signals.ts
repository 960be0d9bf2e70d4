import { estimateTokens, type Usage } from "../models/model.ts";
import type { ModelFacts } from "../models/settings.ts";
import { sum } from "../numbers.ts";
import { readMessages } from "../providers/request.ts";
import { INPUT_CUT_WARNING } from "../runs/advance.ts";
import type { Attempt } from "../runs/execution.ts";
import type { RunSignals } from "./proposal.ts";

export interface Measured {
  run_signals: Omit<RunSignals, "contract_compliance">;
  /** The figures behind the signals. */
  tokens: { usage: Usage | null; estimated_input: number | null; context_window: number | null };
}

const FINISH_REASONS = { stop: "stop", length: "length", refusal: "error", unknown: "unknown" } as const;

function pressureOf(share: number | null): RunSignals["context_pressure"] {
  if (share === null) return "unknown";
  return share < 0.5 ? "low" : share <= 0.8 ? "medium" : "high";
}

export function measureSignals(attempt: Attempt | undefined, facts: ModelFacts, warnings: string[]): Measured {
  const exchange = attempt?.exchange;
  const reply = exchange?.reply;
  const messages = exchange && readMessages(exchange.protocol, exchange.request.body);
  const estimated = messages ? estimateTokens(sum(messages.map(({ content }) => content.length))) : null;
  const isInputCut = warnings.some((warning) => warning.startsWith(INPUT_CUT_WARNING));
  // A server that cut the input counted only what it kept.
  const input = (!isInputCut && reply?.usage?.input_tokens) || estimated;
  const window = facts.context_tokens ?? null;
  const share = input !== null && window !== null ? input / window : null;
  return {
    run_signals: {
      truncation_detected: reply?.finish_reason === "length" || isInputCut,
      context_pressure: exchange?.failure?.reason === "too_long" ? "high" : pressureOf(share),
      finish_reason: reply ? FINISH_REASONS[reply.finish_reason] : "error",
      token_utilization_pct: share === null ? null : Math.min(100, Math.round(share * 100)),
    },
    tokens: { usage: reply?.usage ?? null, estimated_input: estimated, context_window: window },
  };
}
