import type { ReactNode } from "react";
import { Link } from "wouter";
import type { MatrixResult } from "../../../../shared/history/matrix-cell.ts";
import { mean } from "../../../../shared/numbers.ts";
import { badgeOf } from "../../../../shared/scoring/badge.ts";
import { formatNumber, formatPercent, formatScore, formatSigned, inWords, NONE } from "../../format.ts";
import { useUrlState } from "../../navigation.ts";
import { Badge, type Tone } from "../../ui/badge.tsx";
import { Icon } from "../../ui/icon.tsx";
import { COUNT_TONES, CountBadge, FailureBadge, ItemsBadge, PassBadge } from "../../ui/result-badges.tsx";
import type { MetricName } from "../metrics.ts";
import { isUnfinished } from "./matrix.ts";

type Figure = Exclude<keyof MatrixResult, "execution_id" | "standing" | "failure_reason">;

const formatCount = (count: number | null): string => formatNumber(count, 1);

const HEADLINES: Record<MetricName, { figure: Figure; format(value: number | null): string }> = {
  mae: { figure: "actual_count", format: formatCount },
  f1: { figure: "f1", format: formatScore },
  checklist: { figure: "checklist", format: formatPercent },
  quality: { figure: "answer_quality", format: formatScore },
};

function meanOf(results: MatrixResult[], figure: Figure): number | null {
  return mean(results.map((result) => result[figure]));
}

function headline(results: MatrixResult[], metric: MetricName): string {
  const { figure, format } = HEADLINES[metric];
  return format(meanOf(results, figure));
}

function Unscored({ result }: { result: MatrixResult }): ReactNode {
  if (result.standing === "stale") {
    return <Badge title="The case has changed since; run it again">stale</Badge>;
  }
  if (result.failure_reason) return <FailureBadge reason={result.failure_reason} />;
  return <Badge tone={isUnfinished(result) ? "warn" : "neutral"}>{result.standing}</Badge>;
}

/** The mean of the scored replicates. The badge is of their mean error, so +1 and −1 do not pass for exact. */
function Scores({
  results,
  metric,
  failedCount,
}: {
  results: MatrixResult[];
  metric: MetricName;
  failedCount: number;
}): ReactNode {
  const error = mean(results.map(({ delta }) => delta && Math.abs(delta)));
  const passed = meanOf(results, "correct");
  const f1 = meanOf(results, "f1");
  const delta = meanOf(results, "delta");
  if (failedCount > 0) {
    // The mean leaves the failures out, so a badge of it would tick a case that mostly fails.
    return (
      <>
        <b>{headline(results, metric)}</b>
        <Badge tone="bad">{failedCount} failed</Badge>
      </>
    );
  }
  return (
    <>
      <b>{headline(results, metric)}</b>
      {metric === "mae" && <small className="muted delta">{formatSigned(delta, formatCount)}</small>}
      {metric === "mae" && error !== null && <CountBadge error={error} />}
      {f1 !== null && <ItemsBadge f1={f1} showsValue={metric === "mae"} />}
      {metric === "f1" && f1 === null && <small className="muted">no item labels</small>}
      {error === null && (passed === null ? <Badge tone="warn">ungraded</Badge> : <PassBadge share={passed} />)}
    </>
  );
}

function toneOf({ standing, delta, f1, correct, failure_reason }: MatrixResult, metric: MetricName): Tone {
  if (standing !== "scored") return failure_reason ? "bad" : "neutral";
  if (metric === "mae" && delta !== 0) return COUNT_TONES[badgeOf(delta ?? 0)];
  const share = { mae: f1 ?? 1, f1, checklist: correct, quality: correct }[metric];
  if (share === undefined) return "neutral";
  if (share === 1) return "good";
  return share === 0 ? "bad" : "warn";
}

interface CellProps {
  caseId: string;
  replicates: MatrixResult[];
  metric: MetricName;
}

interface OpenerProps {
  caseId: string;
  result: MatrixResult;
  className: string;
  tone?: Tone;
  title?: string;
  children: ReactNode;
}

function Opener({ caseId, result: { execution_id: execution }, tone, ...rest }: OpenerProps): ReactNode {
  const href = useUrlState().hrefWith(execution === undefined ? { baseline_case: caseId } : { execution });
  return <Link href={href} data-tone={tone} {...rest} />;
}

function Replicates({ caseId, replicates, metric }: CellProps): ReactNode {
  return (
    <div className="replicates">
      {replicates.map((result, index) => {
        const title = `Replicate ${index + 1}: ${inWords(result.failure_reason ?? result.standing)}`;
        const unscored = result.failure_reason ? <Icon name="cross" /> : isUnfinished(result) ? "…" : NONE;
        return (
          <Opener
            caseId={caseId}
            key={title}
            result={result}
            title={title}
            className="badge"
            tone={toneOf(result, metric)}
          >
            <span className="visually-hidden">{title} </span>
            {result.standing === "scored" ? headline([result], metric) : unscored}
          </Opener>
        );
      })}
    </div>
  );
}

export function Cell({ caseId, replicates, metric }: CellProps): ReactNode {
  const scored = replicates.filter(({ standing }) => standing === "scored");
  const first = scored[0] ?? replicates.find(isUnfinished) ?? replicates[0];
  if (!first) return <small className="muted cell">not run</small>;
  // The baseline's replicates open as one, so there is no need to list them while they agree.
  const areAlike = replicates.every((result) => JSON.stringify(result) === JSON.stringify(first));
  return (
    <>
      <Opener caseId={caseId} result={first} className="cell">
        {scored.length > 0 ? (
          <Scores
            results={scored}
            metric={metric}
            failedCount={replicates.filter(({ standing }) => standing === "failed_model").length}
          />
        ) : (
          <Unscored result={first} />
        )}
      </Opener>
      {!areAlike && <Replicates caseId={caseId} replicates={replicates} metric={metric} />}
    </>
  );
}
