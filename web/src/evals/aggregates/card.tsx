import type { ReactNode } from "react";
import { Link } from "wouter";
import type { DatasetEntry } from "../../api/queries.ts";
import { formatCost, formatDuration, formatPercent, formatScore, formatSigned, formatTime } from "../../format.ts";
import { Figures as FigureList } from "../../ui/content.tsx";
import { CompletenessBadge, CompletenessNotes } from "../completeness.tsx";
import { ModelName } from "../model-name.tsx";
import type { Figures } from "../queries.ts";
import { Distribution } from "./distribution.tsx";

function scoresOf(figures: Figures, kind: DatasetEntry["kind"]): Record<string, string> {
  if (kind === "assistant") {
    return {
      Checklist: formatPercent(figures.mean_checklist),
      Passed: formatPercent(figures.mean_passed),
      ...(figures.mean_correct !== figures.mean_passed && {
        "Passed with the judge": formatPercent(figures.mean_correct),
      }),
      "Answer quality": formatScore(figures.mean_answer_quality),
    };
  }
  return {
    MAE: formatScore(figures.raw_mae),
    Bias: formatSigned(figures.mean_score, formatScore),
    F1: formatScore(figures.mean_f1),
    Precision: formatScore(figures.mean_precision),
    Recall: formatScore(figures.mean_recall),
  };
}

function spendingOf({ target, judge, latency }: Figures): string {
  return [
    target.billed_cost_usd === null ? "Cost unknown" : formatCost(target.billed_cost_usd),
    judge && `judge ${formatCost(judge.billed_cost_usd)}`,
    latency.p50_ms !== null && `${formatDuration(latency.p50_ms)} a call`,
  ]
    .filter(Boolean)
    .join(" · ");
}

interface CardProps {
  /** Null for the baseline. */
  version: number | null;
  dataset: DatasetEntry;
  figures: Figures & { provider: string; model: string };
  at: string | null;
  children: ReactNode;
}

export function Card({ version, dataset, figures, at, children }: CardProps): ReactNode {
  const name = version === null ? "Baseline" : `v${version}`;
  return (
    <article className="card" aria-label={name}>
      <header className="card-head">
        <h3>
          {version === null ? (
            name
          ) : (
            <Link href={`/config/${version}/changes`} title="See what it changed">
              {name}
            </Link>
          )}
        </h3>
        <small className="muted truncate">
          <ModelName provider={figures.provider} model={figures.model} version={version} />
        </small>
        <CompletenessBadge figures={figures} />
      </header>
      <FigureList values={scoresOf(figures, dataset.kind)} />
      <Distribution figures={figures} dataset={dataset} />
      <div className="card-notes">
        <CompletenessNotes figures={figures} />
        <div className="row small muted">
          <span>{spendingOf(figures)}</span>
          <span>{formatTime(at)}</span>
        </div>
      </div>
      <footer className="row">{children}</footer>
    </article>
  );
}
