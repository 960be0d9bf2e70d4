import "./figures.css";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Tally } from "../../../shared/scoring/coverage.ts";
import type { Totals } from "../../../shared/scoring/totals.ts";
import type { Difference, Outcome, OutcomeCounts } from "../../../shared/verdicts/verdict.ts";
import { countOf, formatCost, formatDuration, formatNumber, formatScore, formatSigned } from "../format.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import type { Experiment } from "./queries.ts";

/** The news comes first. */
export const OUTCOMES: Record<Outcome, { label: string; tone: Tone }> = {
  regression: { label: "regression", tone: "bad" },
  improvement: { label: "improvement", tone: "good" },
  flake: { label: "flake", tone: "warn" },
  not_comparable: { label: "not comparable", tone: "warn" },
  gap: { label: "pre-existing gap", tone: "neutral" },
  unchanged: { label: "unchanged", tone: "neutral" },
};

export const READING_TONES: Record<Difference["reading"], Tone> = {
  better: "good",
  worse: "bad",
  inconclusive: "neutral",
};

const METRIC_LABELS: Record<string, string> = { raw_mae: "MAE", f1: "F1", answer_quality: "answer quality" };

export const SHORTFALLS = {
  pending: "pending",
  failed_model: "model failed",
  failed_infrastructure: "call failed",
  stale: "stale",
  skipped: "skipped",
  ungraded: "ungraded",
} as const;

export function metricLabel(name: string): string {
  return METRIC_LABELS[name] ?? name;
}

/** Three decimals, as in every report. */
export function formatMean(value: number | null): string {
  return formatScore(value, 3);
}

export function formatChange(value: number | null): string {
  return formatSigned(value, formatMean);
}

export function formatTokens(tokens: number | null): string {
  return tokens === null ? "unknown" : formatNumber(tokens, 0);
}

export function Change({ value, metric }: { value: number | null; metric?: string }): ReactNode {
  const isGain = (value ?? 0) > 0 !== (metric === "raw_mae");
  return (
    <span className="toned" data-tone={value ? (isGain ? "good" : "bad") : "neutral"}>
      {formatChange(value)}
    </span>
  );
}

/** A total takes a colour only when its interval excludes zero. */
export function TotalChange({ difference: { delta, reading } }: { difference: Difference }): ReactNode {
  return (
    <span className="toned" data-tone={READING_TONES[reading]}>
      {formatChange(delta)}
    </span>
  );
}

/** Completed says only that nothing is left to resume, so failures take its place. */
export function StatusBadge({
  figures,
}: {
  figures: Pick<Experiment["overall"], "status" | "failed_executions" | "totals">;
}): ReactNode {
  const { status, failed_executions, totals } = figures;
  if (status === "completed" && failed_executions > 0) {
    return (
      <Badge tone="bad">
        {failed_executions} of {totals.executions} failed
      </Badge>
    );
  }
  const tones = { running: "info", incomplete: "warn", completed: "neutral" } as const;
  return <Badge tone={tones[status]}>{status}</Badge>;
}

/** `hrefOf` leads to the cases with an outcome. */
export function Movers({ counts, hrefOf }: { counts: OutcomeCounts; hrefOf(outcome: Outcome): string }): ReactNode {
  const moved = (["regression", "improvement", "flake"] as const).filter((outcome) => counts[outcome] > 0);
  if (moved.length === 0) return <span className="muted">none</span>;
  return (
    <span className="movers">
      {moved.map((outcome) => (
        <Link key={outcome} href={hrefOf(outcome)}>
          <Badge tone={OUTCOMES[outcome].tone}>{countOf(counts[outcome], outcome)}</Badge>
        </Link>
      ))}
    </span>
  );
}

/** The cases that are scored, and why the others are not. One scored replicate makes a scored case, so failed executions show too. */
export function Coverage({
  coverage: { cases, executions },
  of = cases.total,
}: {
  coverage: { cases: Tally; executions: Tally };
  of?: number;
}): ReactNode {
  const countFailed = (tally: Tally): number => tally.failed_model + tally.failed_infrastructure;
  const counts = Object.entries(SHORTFALLS).map(([name, words]) => [cases[name as keyof Tally], words] as const);
  const gaps = [...counts, [of - cases.total, "not run"] as const].filter(([count]) => count > 0);
  return (
    <>
      {formatNumber(cases.scored)}/{formatNumber(of)}
      {gaps.map(([count, words]) => (
        <small key={words} className="toned below" data-tone="warn">
          {words}: {formatNumber(count)}{" "}
        </small>
      ))}
      {countFailed(executions) > countFailed(cases) && (
        <small className="toned below" data-tone="warn">
          executions failed: {formatNumber(countFailed(executions))} of {formatNumber(executions.total)}
        </small>
      )}
    </>
  );
}

export function TotalsHeadings(): ReactNode {
  return ["Time", "Tokens", "Cost"].map((name) => (
    <th key={name} className="number">
      {name}
    </th>
  ));
}

export function TotalsCells({ totals }: { totals: Totals }): ReactNode {
  return (
    <>
      <td className="number">{formatDuration(totals.time_ms)}</td>
      <td className="number">{formatTokens(totals.tokens)}</td>
      <td className="number">
        {formatCost(totals.cost_usd)}
        {totals.judge_cost_usd !== 0 && (
          <small className="muted below">judge {formatCost(totals.judge_cost_usd)}</small>
        )}
      </td>
    </>
  );
}
