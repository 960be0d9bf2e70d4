import { clip, textOf } from "../assistant/excerpt.ts";
import { sum } from "../numbers.ts";
import { type DraftSpan, tokensOf } from "./span.ts";
import type { TraceSpan } from "./trace.ts";

const MAX_VALUE_CHARS = 32_000;
/** Keeps a trace of very many spans within what one Lambda response can hold. */
const MAX_TRACE_CHARS = 1_500_000;
const MIN_VALUE_CHARS = 50;

export type PlacedSpan = DraftSpan & Pick<TraceSpan, "depth">;

/** Each span, then its children by start. A target's spans whose parents form a ring hang from the root. */
export function inWaterfallOrder(root: DraftSpan, others: readonly DraftSpan[]): PlacedSpan[] {
  const byStart = others.toSorted((a, b) => a.start - b.start);
  const children = Map.groupBy(byStart, (span) => span.parent_span_id);
  const placed = new Map<string, PlacedSpan>();
  const stack: PlacedSpan[] = [
    ...byStart.toReversed().map((span) => ({ ...span, parent_span_id: root.span_id, depth: 1 })),
    { ...root, depth: 0 },
  ];
  for (let span = stack.pop(); span; span = stack.pop()) {
    if (placed.has(span.span_id)) continue;
    placed.set(span.span_id, span);
    for (const child of children.get(span.span_id)?.toReversed() ?? []) stack.push({ ...child, depth: span.depth + 1 });
  }
  return [...placed.values()];
}

function valueLimit(spans: readonly DraftSpan[]): number {
  const lengths = spans.flatMap(({ attributes, error }) =>
    [error, ...Object.values(attributes)].map((value) => `${value}`.length),
  );
  let limit = MAX_VALUE_CHARS;
  while (limit > MIN_VALUE_CHARS && sum(lengths.map((length) => Math.min(length, limit))) > MAX_TRACE_CHARS) limit /= 2;
  return Math.ceil(limit);
}

/** Times count from `origin`, and long text is cut. */
export function toTraceSpans(spans: readonly PlacedSpan[], origin: number): TraceSpan[] {
  const limit = valueLimit(spans);
  return spans.map((span) => {
    const { start, error, attributes, ...fields } = span;
    const cut = Object.entries(attributes).map(([key, value]) => [
      key,
      `${value}`.length > limit ? clip(textOf(value), limit) : value,
    ]);
    return {
      ...fields,
      ...tokensOf(span),
      start_ms: start - origin,
      error: error && clip(error, limit),
      attributes: Object.fromEntries(cut),
    };
  });
}
