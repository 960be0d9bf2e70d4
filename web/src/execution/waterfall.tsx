import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Trace, TraceSpan } from "../../../shared/traces/trace.ts";
import { formatDuration, formatNumber, inOrder, inWords } from "../format.ts";
import { useUrlChoice } from "../navigation.ts";
import { Badge } from "../ui/badge.tsx";
import { Table } from "../ui/content.tsx";
import { Icon } from "../ui/icon.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Result, traceQuery } from "./queries.ts";
import { Section } from "./section.tsx";

const INDENT_PX = 14;
const MAX_INDENT = 8;

function tokensOf({ input_tokens: input, output_tokens: output }: TraceSpan): number | null {
  return input === null && output === null ? null : (input ?? 0) + (output ?? 0);
}

/** Largest first. The trace's own order is by start, with each span above its children. */
const ORDERS = {
  start: () => 0,
  tokens: (a: TraceSpan, b: TraceSpan) => (tokensOf(b) ?? -1) - (tokensOf(a) ?? -1),
  duration: (a: TraceSpan, b: TraceSpan) => (b.duration_ms ?? -1) - (a.duration_ms ?? -1),
};

interface SpanRowProps {
  span: TraceSpan;
  indent: number;
  traceMs: number;
  isOpen: boolean;
  onToggle(): void;
}

function SpanRow({ span, indent, traceMs, isOpen, onToggle }: SpanRowProps): ReactNode {
  const share = (ms: number): string => `${Math.min(100, (100 * ms) / (traceMs || 1))}%`;
  const tone = span.error ? "bad" : span.operation === "chat" ? "info" : "neutral";
  const facts = Object.entries({ ...(span.error && { error: span.error }), ...span.attributes });
  return (
    <>
      <tr>
        <th scope="row">
          <div className="span-name" style={{ marginLeft: Math.min(indent, MAX_INDENT) * INDENT_PX }}>
            <button type="button" className="fold" aria-expanded={isOpen} onClick={onToggle}>
              <Icon name="chevron" />
              <span className="truncate">{span.name}</span>
            </button>
            {span.role === "judge" && <Badge>judge</Badge>}
            {span.error && <Badge tone="bad">error</Badge>}
          </div>
        </th>
        <td className="number">{formatNumber(tokensOf(span))}</td>
        <td className="number">{formatDuration(span.duration_ms)}</td>
        <td>
          <div className="span-track" title={`Starts at ${formatDuration(span.start_ms)}`}>
            {span.duration_ms !== null && (
              <i data-tone={tone} style={{ left: share(span.start_ms), width: share(span.duration_ms) }} />
            )}
          </div>
        </td>
      </tr>
      {isOpen && (
        <tr>
          <td colSpan={4} className="span-facts">
            <dl className="mono">
              {facts.map(([name, value]) => (
                <div key={name}>
                  <dt className="muted">{name}</dt>
                  <dd className="prose">{inOrder([value].flat().join("\n"))}</dd>
                </div>
              ))}
            </dl>
          </td>
        </tr>
      )}
    </>
  );
}

function Spans({ trace }: { trace: Trace }): ReactNode {
  const [order, setOrder] = useUrlChoice("span_order", ["start", "tokens", "duration"]);
  const [openId, setOpenId] = useState<string>();
  const sorter = (by: typeof order, label: string): ReactNode => (
    <th className={by} aria-sort={order !== by ? undefined : by === "start" ? "ascending" : "descending"}>
      <button type="button" className="fold" onClick={() => setOrder(by)}>
        {label}
        <Icon name="chevron" />
      </button>
    </th>
  );
  return (
    <>
      <ul className="entries" aria-label="Patterns" hidden={trace.signatures.length === 0}>
        {trace.signatures.map(({ kind, message, span_id }) => (
          <li key={`${kind} ${span_id} ${message}`}>
            <button
              type="button"
              className="badge"
              data-tone={kind === "slowest" || kind === "costliest" ? "neutral" : "warn"}
              title="Open its span"
              onClick={() => setOpenId(span_id)}
            >
              {inWords(kind)}
            </button>
            {inOrder(message)}
          </li>
        ))}
      </ul>
      <div className="framed waterfall">
        <Table label="Spans">
          <thead>
            <tr>
              <th>Span</th>
              {sorter("tokens", "Tokens")}
              {sorter("duration", "Duration")}
              {sorter("start", "Timeline")}
            </tr>
          </thead>
          <tbody>
            {trace.spans.toSorted(ORDERS[order]).map((span) => (
              <SpanRow
                key={span.span_id}
                span={span}
                indent={order === "start" ? span.depth : 0}
                traceMs={trace.duration_ms}
                isOpen={span.span_id === openId}
                onToggle={() => setOpenId(span.span_id === openId ? undefined : span.span_id)}
              />
            ))}
          </tbody>
        </Table>
      </div>
    </>
  );
}

export function Waterfall({ result }: { result: Result }): ReactNode {
  const query = useQuery(traceQuery(result));
  return (
    <Section title="Trace">
      <Loaded query={query} what="the trace">
        {(trace) =>
          trace.spans.length > 0 ? <Spans trace={trace} /> : <p className="muted">No call has been made.</p>
        }
      </Loaded>
    </Section>
  );
}
