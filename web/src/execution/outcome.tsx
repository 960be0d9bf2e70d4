import type { ReactNode } from "react";
import {
  countOf,
  formatCost,
  formatDuration,
  formatNumber,
  formatPercent,
  formatScore,
  formatSigned,
} from "../format.ts";
import { Figures } from "../ui/content.tsx";
import { CountBadge, FailureBadge, ItemsBadge, PassBadge } from "../ui/result-badges.tsx";
import { Notice } from "../ui/states.tsx";
import type { Result } from "./queries.ts";

const ADVICE = {
  model: "The agent failed on this case, so this is a finding: it has no score, and resume does not retry it.",
  infrastructure: "This is missing evidence, not a score. Resume the run to try it again.",
};

function figuresOf(result: Result): Record<string, ReactNode> {
  const { score, f1, checks, checklist, correct, usage } = result;
  const passBadge = checks && correct !== null && <PassBadge share={Number(correct)} />;
  const optional = (value: number | null, format: (value: number) => string): string | null =>
    value === null ? null : format(value);
  return {
    Found: optional(result.actual_count, formatNumber),
    Expected: optional(result.expected_count, formatNumber),
    Delta: score !== null && (
      <span className="row">
        {formatSigned(score)} <CountBadge error={Math.abs(score)} />
      </span>
    ),
    F1: f1 !== null && (
      <span className="row">
        {formatScore(f1)} <ItemsBadge f1={f1} />
      </span>
    ),
    Precision: optional(result.precision, formatScore),
    Recall: optional(result.recall, formatScore),
    Result: passBadge,
    Checklist: optional(checklist, formatPercent),
    "Answer quality": optional(result.answer_quality, formatScore),
    Latency: optional(result.latency_ms, formatDuration),
    "Tokens in, out":
      usage !== null &&
      usage.input_tokens + usage.output_tokens > 0 &&
      `${formatNumber(usage.input_tokens)} → ${formatNumber(usage.output_tokens)}`,
    Cost: result.target && formatCost(result.target.billed_cost_usd),
    "Judge's cost": result.judge && formatCost(result.judge.billed_cost_usd),
  };
}

function progressOf({ running, attempts }: Result): string {
  if (running) return "Running now.";
  return attempts > 0 ? `Waiting to go on, after ${countOf(attempts, "attempt")}.` : "Waiting its turn.";
}

/** A result's figures, or why it has none. */
export function Outcome({ result }: { result: Result }): ReactNode {
  const { status, failure_reason, failure_kind } = result;
  return (
    <>
      {status === "failed" && failure_reason && failure_kind && (
        <Notice tone="bad" action={<FailureBadge reason={failure_reason} />}>
          <p>{result.error_message}</p>
          <p className="muted">{ADVICE[failure_kind]}</p>
        </Notice>
      )}
      {status === "pending" && <Notice>{progressOf(result)} This fills in by itself.</Notice>}
      {status === "skipped" && <Notice>Skipped: {result.skip_reason}</Notice>}
      {result.stale && (
        <Notice tone="warn">
          The case, its judge or its reference answer has changed since. Run it again to score it.
        </Notice>
      )}
      {result.warnings.length > 0 && (
        <Notice tone="warn">
          {[...new Set(result.warnings)].map((warning) => (
            <p key={warning}>{warning}</p>
          ))}
        </Notice>
      )}
      <Figures values={figuresOf(result)} />
    </>
  );
}
