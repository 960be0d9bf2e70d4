import type { Attributes, Trace, TraceSpan } from "./trace.ts";

const SPAN_KIND = { internal: 1, client: 3 };
const STATUS_ERROR = 2;

function toAnyValue(value: Attributes[string]): object {
  if (Array.isArray(value)) return { arrayValue: { values: value.map(toAnyValue) } };
  if (typeof value === "string") return { stringValue: value };
  if (typeof value === "boolean") return { boolValue: value };
  return Number.isSafeInteger(value) ? { intValue: String(value) } : { doubleValue: value };
}

function toKeyValues(attributes: Attributes): object[] {
  return Object.entries(attributes).map(([key, value]) => ({ key, value: toAnyValue(value) }));
}

/** Nanoseconds since the epoch are past what a number holds exactly. */
function toNanoseconds(epochMs: number): string {
  return String(BigInt(Math.round(epochMs * 1000)) * 1000n);
}

function toOtlpSpan(trace: Trace, span: TraceSpan): object {
  const start = Date.parse(trace.started_at) + span.start_ms;
  const flags = trace.signatures.filter(({ span_id }) => span_id === span.span_id).map(({ message }) => message);
  return {
    traceId: trace.trace_id,
    spanId: span.span_id,
    parentSpanId: span.parent_span_id ?? undefined,
    name: span.name,
    kind: span.depth === 1 || span.operation === "chat" ? SPAN_KIND.client : SPAN_KIND.internal,
    startTimeUnixNano: toNanoseconds(start),
    endTimeUnixNano: toNanoseconds(start + (span.duration_ms ?? 0)),
    attributes: toKeyValues({ ...span.attributes, ...(flags.length > 0 && { "plumbline.signatures": flags }) }),
    status: span.error === null ? {} : { code: STATUS_ERROR, message: span.error },
  };
}

/** An ExportTraceServiceRequest in OTLP's JSON encoding. */
export function toOtlp(traces: readonly Trace[], serviceName: string): object {
  const spans = traces.flatMap((trace) => trace.spans.map((span) => toOtlpSpan(trace, span)));
  return {
    resourceSpans: [
      {
        resource: { attributes: toKeyValues({ "service.name": serviceName }) },
        scopeSpans: [{ scope: { name: "plumbline" }, spans }],
      },
    ],
  };
}
