import { z } from "zod";

export const Attributes = z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]));
export type Attributes = z.infer<typeof Attributes>;

export const TraceSpan = z.object({
  span_id: z.string(),
  parent_span_id: z.string().nullable(),
  depth: z.int().describe("0 for the execution's own span."),
  name: z.string(),
  operation: z.string().describe("evaluate, invoke_agent, chat, execute_tool, or what the target's own span says."),
  role: z.enum(["target", "judge"]).nullable(),
  start_ms: z.number().describe("From the start of the trace."),
  duration_ms: z.number().nullable().describe("Null where the target reported no timing."),
  input_tokens: z.number().nullable(),
  output_tokens: z.number().nullable(),
  cost_usd: z.number().nullable().describe("At list price. Null when unknown."),
  error: z.string().nullable(),
  attributes: Attributes.describe("In OpenTelemetry's GenAI conventions. Long text is cut; the bundle has it whole."),
});
export type TraceSpan = z.infer<typeof TraceSpan>;

export const Signature = z.object({
  kind: z.enum(["no_tool_called", "wrong_tool", "tool_error", "retry_loop", "retrieval_gap", "slowest", "costliest"]),
  message: z.string(),
  span_id: z.string().describe("The span to open first."),
});
export type Signature = z.infer<typeof Signature>;

export const Trace = z.object({
  execution_id: z.int(),
  trace_id: z.string(),
  started_at: z.iso.datetime(),
  duration_ms: z.number(),
  spans: z
    .array(TraceSpan)
    .describe("In waterfall order: each span, then its children by start. Empty before any call."),
  signatures: z.array(Signature),
});
export type Trace = z.infer<typeof Trace>;
