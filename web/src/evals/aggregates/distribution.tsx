import type { ReactNode } from "react";
import type { DatasetEntry } from "../../api/queries.ts";
import { formatNumber } from "../../format.ts";
import type { Tone } from "../../ui/badge.tsx";
import type { Figures } from "../queries.ts";

interface Share {
  label: string;
  count: number;
  tone: Tone;
  /** Outside every mean, and drawn hatched. */
  isUnscored?: boolean;
}

function sharesOf(figures: Figures, { kind, cases: inDataset }: DatasetEntry): Share[] {
  const {
    score_distribution: counts,
    coverage: { cases },
  } = figures;
  // A case that passes in only some replicates counts in part on each side.
  const decidedCount = figures.decided_cases;
  const passed = (figures.mean_correct ?? 0) * decidedCount;
  const scored: Share[] =
    kind === "extraction"
      ? [
          { label: "exact", count: counts.exact, tone: "good" },
          { label: "±1/±2", count: counts.within_2, tone: "warn" },
          { label: "±3+", count: counts.over_2, tone: "bad" },
        ]
      : [
          { label: "pass", count: passed, tone: "good" },
          {
            label: figures.mean_answer_quality === null ? "miss a check" : "fail",
            count: decidedCount - passed,
            tone: "bad",
          },
        ];
  const unscored: Share[] = [
    { label: "failed", count: cases.failed_model + cases.failed_infrastructure, tone: "bad" },
    { label: "ungraded", count: cases.scored - decidedCount, tone: "neutral" },
    { label: "pending", count: cases.pending, tone: "neutral" },
    { label: "not run", count: inDataset - cases.total, tone: "neutral" },
    { label: "stale", count: cases.stale, tone: "neutral" },
    { label: "skipped", count: cases.skipped, tone: "neutral" },
  ];
  return [...scored, ...unscored.filter(({ count }) => count > 0).map((share) => ({ ...share, isUnscored: true }))];
}

function ShareBar({ label, shares }: { label: string; shares: Share[] }): ReactNode {
  return (
    <div className="distribution">
      <div className="distribution-bar" aria-hidden="true">
        {shares.map(
          ({ label, count, tone, isUnscored }) =>
            count > 0 && <i key={label} data-tone={tone} data-unscored={isUnscored} style={{ flexGrow: count }} />,
        )}
      </div>
      <ul className="row small" aria-label={label}>
        {shares.map(({ label, count, tone, isUnscored }) => (
          <li key={label}>
            <i data-tone={tone} data-unscored={isUnscored} />
            <span className="muted">{label}:</span> <strong>{formatNumber(count, 1)}</strong>
          </li>
        ))}
      </ul>
    </div>
  );
}

export function Distribution({ figures, dataset }: { figures: Figures; dataset: DatasetEntry }): ReactNode {
  const { all, partly, none } = figures.item_distribution;
  const itemShares: Share[] = [
    { label: "all items", count: all, tone: "good" },
    { label: "partly", count: partly, tone: "warn" },
    { label: "none", count: none, tone: "bad" },
  ];
  return (
    <>
      <ShareBar label="Cases by score" shares={sharesOf(figures, dataset)} />
      {figures.scored_articles > 0 && <ShareBar label="Cases by items" shares={itemShares} />}
    </>
  );
}
