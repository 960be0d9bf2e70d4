import { textOf } from "../assistant/excerpt.ts";
import { type TargetAnswer, type TargetSpan, type ToolCall, toolOfSpan } from "../assistant/target-reply.ts";
import { type DraftSpan, deriveSpanId, GEN_AI, toAttributes } from "./span.ts";

const KNOWN_OPERATIONS = ["chat", "execute_tool", "invoke_agent", "retrieval", "embeddings"];

function operationOf({ name, attributes }: TargetSpan): string {
  const stated = attributes[GEN_AI.operation];
  if (typeof stated === "string") return stated;
  return KNOWN_OPERATIONS.find((operation) => operation === name.split(" ")[0]) ?? "other";
}

function durationOf({ start_time, end_time, duration_ms }: TargetSpan): number | null {
  const isTimed = typeof start_time === "number" && typeof end_time === "number";
  return isTimed ? Math.max(0, end_time - start_time) : (duration_ms ?? null);
}

function withToolCall(span: TargetSpan, call: ToolCall): TargetSpan {
  const reported = toAttributes({
    [GEN_AI.operation]: "execute_tool",
    [GEN_AI.toolName]: call.name,
    [GEN_AI.toolArguments]: textOf(call.arguments ?? "") || undefined,
    [GEN_AI.toolResult]: textOf(call.result ?? "") || undefined,
  });
  return { ...span, error: call.error ?? span.error, attributes: { ...span.attributes, ...reported } };
}

/** A tool's nth call is its nth span. A call that has no span gets one, without timing. */
function mergeToolCalls({ spans, tool_calls }: TargetAnswer): TargetSpan[] {
  const waiting = Map.groupBy(tool_calls.toReversed(), ({ name }): string | undefined => name);
  const merged = new Set<ToolCall>();
  const timed = spans.map((span) => {
    const call = waiting.get(toolOfSpan(span))?.pop();
    if (!call) return span;
    merged.add(call);
    return withToolCall(span, call);
  });
  const untimed = tool_calls.filter((call) => !merged.has(call));
  return [
    ...timed,
    ...untimed.map((call) => withToolCall({ name: `execute_tool ${call.name}`, attributes: {} }, call)),
  ];
}

/** How far to move the target's spans: not at all, unless its clock puts them outside our call. */
function clockShift(spans: readonly TargetSpan[], call: DraftSpan): number {
  const first = Math.min(...spans.flatMap(({ start_time }) => start_time ?? []));
  const isInside = first >= call.start && first <= call.start + (call.duration_ms ?? 0);
  return isInside || first === Infinity ? 0 : call.start - first;
}

/**
 * What the target did during `call`. Its spans get ids of ours, since its own may clash or be in any format.
 * One that has no start follows the one before it.
 */
export function targetSpans(answer: TargetAnswer, call: DraftSpan): DraftSpan[] {
  const spans = mergeToolCalls(answer);
  const indexById = new Map(spans.flatMap(({ span_id }, index) => (span_id ? [[span_id, index]] : [])));
  const shift = clockShift(spans, call);
  let previousEnd = call.start;
  return spans.map((span, index) => {
    const start = typeof span.start_time === "number" ? span.start_time + shift : previousEnd;
    const duration_ms = durationOf(span);
    previousEnd = Math.max(previousEnd, start + (duration_ms ?? 0));
    const parent = indexById.get(span.parent_span_id ?? "");
    return {
      span_id: deriveSpanId(call.span_id, index),
      parent_span_id: parent === undefined ? call.span_id : deriveSpanId(call.span_id, parent),
      name: span.name,
      operation: operationOf(span),
      role: "target",
      start,
      duration_ms,
      cost_usd: null,
      error: span.error ?? null,
      attributes: toAttributes(span.attributes),
    };
  });
}
