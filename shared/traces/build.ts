import type { Check } from "../assistant/check.ts";
import { sha256 } from "../hash.ts";
import type { Attempt, Execution } from "../runs/execution.ts";
import type { Run } from "../runs/run.ts";
import { attemptSpans } from "./attempt-spans.ts";
import { findSignatures } from "./signatures.ts";
import { type DraftSpan, deriveSpanId, toAttributes } from "./span.ts";
import type { Attributes, Trace } from "./trace.ts";
import { readTraceparent } from "./traceparent.ts";
import { inWaterfallOrder, toTraceSpans } from "./waterfall.ts";

interface TraceSource {
  run: Pick<Run, "dataset" | "experiment">;
  execution: Execution;
  /** In order. */
  attempts: readonly Attempt[];
  /** The case's, which say what the target should have called and found. */
  checks: readonly Check[];
}

/** A reused reply's header belongs to the trace of the execution that made the call. */
function sentContext({ delivery, exchange }: Attempt): ReturnType<typeof readTraceparent> {
  return delivery === "reused" ? undefined : readTraceparent(exchange.request.headers.traceparent);
}

function scoreAttributes({ scores }: Execution): Attributes {
  if (!scores) return {};
  const values =
    scores.kind === "assistant"
      ? { checklist: scores.checklist, passed: scores.passed, answer_quality: scores.answer_quality }
      : { count_delta: scores.delta, f1: scores.items?.f1 };
  return toAttributes(
    Object.fromEntries(Object.entries(values).map(([name, value]) => [`plumbline.score.${name}`, value])),
  );
}

function endOf({ start, duration_ms }: DraftSpan): number {
  return start + (duration_ms ?? 0);
}

function rootSpan({ run, execution }: TraceSource, spanId: string, spans: readonly DraftSpan[]): DraftSpan {
  const start = spans.reduce((first, span) => Math.min(first, span.start), Infinity);
  return {
    span_id: spanId,
    parent_span_id: null,
    name: `evaluate ${run.dataset}`,
    operation: "evaluate",
    role: null,
    start,
    duration_ms: spans.reduce((last, span) => Math.max(last, endOf(span)), start) - start,
    cost_usd: null,
    error: execution.failure?.message ?? null,
    attributes: toAttributes({
      "plumbline.dataset": run.dataset,
      "plumbline.experiment": run.experiment,
      "plumbline.run_id": execution.run_id,
      "plumbline.execution_id": execution.execution_id,
      "plumbline.case_id": execution.case_id,
      "plumbline.replicate": execution.replicate,
      "plumbline.config_version": execution.config_version,
      "plumbline.status": execution.status,
      "error.type": execution.failure?.reason,
      ...scoreAttributes(execution),
    }),
  };
}

/** The trace has the id that the target was last sent, so spans that the target exports itself join it in a viewer. */
export function buildTrace(source: TraceSource): Trace {
  const { run, execution, attempts, checks } = source;
  const { execution_id, created_at } = execution;
  const trace_id =
    attempts.map(sentContext).findLast(Boolean)?.traceId ?? sha256(`${execution_id}/${created_at}`).slice(0, 32);
  if (attempts.length === 0) {
    return { execution_id, trace_id, started_at: created_at, duration_ms: 0, spans: [], signatures: [] };
  }
  const rootId = deriveSpanId(trace_id);
  let previousEnd = Date.parse(created_at);
  const drafts = attempts.flatMap((attempt) => {
    const start = attempt.delivery === "reused" ? previousEnd : Date.parse(attempt.exchange.started_at);
    previousEnd = start + attempt.exchange.duration_ms;
    return attemptSpans(attempt, {
      span_id: sentContext(attempt)?.spanId ?? deriveSpanId(trace_id, attempt.attempt),
      parent_span_id: rootId,
      start,
      dataset: run.dataset,
      targetCost: execution.target?.list_cost_usd ?? null,
    });
  });
  const root = rootSpan(source, rootId, drafts);
  const spans = inWaterfallOrder(root, drafts);
  return {
    execution_id,
    trace_id,
    started_at: new Date(root.start).toISOString(),
    duration_ms: root.duration_ms ?? 0,
    spans: toTraceSpans(spans, root.start),
    signatures: findSignatures(spans, checks, execution.scores),
  };
}
