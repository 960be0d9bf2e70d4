import type { ReactNode } from "react";
import type { DatasetEntry } from "../../api/queries.ts";
import { Panel } from "../../ui/panel.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { MetricSwitch } from "../metric-switch.tsx";
import { METRICS, useMetric } from "../metrics.ts";
import { useHistory } from "../use-history.ts";
import { Mark, Plot } from "./plot.tsx";

export function ChartPanel({ dataset }: { dataset: DatasetEntry }): ReactNode {
  const metric = METRICS[useMetric(dataset)[0]];
  const { aggregates, baseline: committed } = useHistory(dataset.name);
  const baseline = committed ? metric.of(committed.aggregate) : null;
  return (
    <Panel
      title={`${metric.label} by Config Version`}
      summary={metric.meaning}
      actions={<MetricSwitch dataset={dataset} />}
    >
      <Loaded query={aggregates} what="the chart">
        {({ aggregates: newestFirst }) =>
          newestFirst.length === 0 && baseline === null ? (
            <Empty title="Nothing to chart yet">Each version that you run adds a point.</Empty>
          ) : (
            <>
              <Plot versions={newestFirst.toReversed()} baseline={baseline} metric={metric} />
              <ul className="row legend small muted" aria-label="Legend">
                {baseline !== null && (
                  <li>
                    <i className="dashes" /> Baseline {metric.format(baseline)}
                  </li>
                )}
                <li>
                  <Mark isComplete /> Every case scored
                </li>
                <li>
                  <Mark isComplete={false} /> Partial: point at it to see why
                </li>
                {newestFirst.some((version) => metric.of(version) === null) && (
                  <li data-unscored>
                    <Mark isComplete={false} /> No score
                  </li>
                )}
              </ul>
            </>
          )
        }
      </Loaded>
    </Panel>
  );
}
