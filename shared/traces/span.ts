import { sha256 } from "../hash.ts";
import type { Usage } from "../models/model.ts";
import type { Attributes, TraceSpan } from "./trace.ts";

/** A span before it takes its place in a trace. `start` is in epoch milliseconds, and no text is cut yet. */
export interface DraftSpan extends Omit<TraceSpan, "depth" | "start_ms" | "input_tokens" | "output_tokens"> {
  start: number;
}

export const GEN_AI = {
  operation: "gen_ai.operation.name",
  inputTokens: "gen_ai.usage.input_tokens",
  outputTokens: "gen_ai.usage.output_tokens",
  toolName: "gen_ai.tool.name",
  toolArguments: "gen_ai.tool.call.arguments",
  toolResult: "gen_ai.tool.call.result",
  documents: "gen_ai.retrieval.documents",
} as const;

/** Derived, so that an execution's trace is the same each time it is built. */
export function deriveSpanId(...parts: (string | number)[]): string {
  return sha256(parts.join("/")).slice(0, 16);
}

function toValue(value: unknown): Attributes[string] {
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number" && Number.isFinite(value)) return value;
  return Array.isArray(value) && value.every((entry) => typeof entry === "string") ? value : JSON.stringify(value);
}

/** OpenTelemetry's attributes are flat, so anything nested becomes JSON text and anything absent is left out. */
export function toAttributes(values: Record<string, unknown>): Attributes {
  const present = Object.entries(values).filter(([, value]) => value !== undefined && value !== null);
  return Object.fromEntries(present.map(([key, value]) => [key, toValue(value)]));
}

export function usageAttributes(usage: Usage | null): Attributes {
  return toAttributes({
    [GEN_AI.inputTokens]: usage?.input_tokens,
    [GEN_AI.outputTokens]: usage?.output_tokens,
    "gen_ai.usage.cache_read.input_tokens": usage?.cache_read_tokens || undefined,
    "gen_ai.usage.cache_creation.input_tokens": usage?.cache_write_tokens || undefined,
  });
}

export function tokensOf({ attributes }: DraftSpan): Pick<TraceSpan, "input_tokens" | "output_tokens"> {
  const { [GEN_AI.inputTokens]: input, [GEN_AI.outputTokens]: output } = attributes;
  return {
    input_tokens: typeof input === "number" ? input : null,
    output_tokens: typeof output === "number" ? output : null,
  };
}
