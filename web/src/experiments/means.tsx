import type { ReactNode } from "react";
import type { Aggregate } from "../../../shared/scoring/aggregate.ts";
import type { DatasetVerdict } from "../../../shared/verdicts/verdict.ts";
import { Change, formatMean, metricLabel } from "./figures.tsx";

/** A dataset's own means, each with its change from the baseline over the cases that both scored. */
export function Means({ of, changes }: { of: Aggregate; changes?: DatasetVerdict["metrics"] }): ReactNode {
  const means = {
    f1: of.mean_f1,
    raw_mae: of.raw_mae,
    checklist: of.mean_checklist,
    passed: of.mean_passed,
    answer_quality: of.mean_answer_quality,
  };
  return (
    <dl className="means">
      {Object.entries(means).map(([name, mean]) => {
        const change = changes?.find((each) => each.name === name);
        return (
          mean !== null && (
            <div key={name}>
              <dt className="muted">{metricLabel(name)}</dt>
              <dd>
                {formatMean(mean)} {change?.delta ? <Change value={change.delta} metric={name} /> : null}
              </dd>
            </div>
          )
        );
      })}
    </dl>
  );
}
