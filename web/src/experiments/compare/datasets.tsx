import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Verdict } from "../../../../shared/verdicts/verdict.ts";
import { useUrlState } from "../../navigation.ts";
import { Table } from "../../ui/content.tsx";
import { Panel } from "../../ui/panel.tsx";
import { Change, Coverage, formatMean, Movers, metricLabel, TotalChange } from "../figures.tsx";
import { Interval, reachOf } from "../interval.tsx";

export function DatasetMetrics({ verdict: { datasets } }: { verdict: Verdict }): ReactNode {
  const { hrefWith } = useUrlState();
  const reach = reachOf(datasets.map(({ difference }) => difference));
  return (
    <Panel title="By dataset" summary="Means are over the cases that both sides scored" flush>
      <Table label="By dataset">
        <thead>
          <tr>
            <th>Dataset</th>
            <th>Change in score</th>
            <th>Cases that moved</th>
            <th>Means</th>
            <th className="number">Baseline scored</th>
            <th className="number">Candidate scored</th>
          </tr>
        </thead>
        <tbody>
          {datasets.map(({ name: dataset, difference, counts, metrics, coverage }) => (
            <tr key={dataset}>
              <th scope="row" className="subject">
                <Link href={hrefWith({ dataset, page: null })}>{dataset}</Link>
              </th>
              <td>
                <div className="change">
                  <TotalChange difference={difference} />
                  <Interval difference={difference} reach={reach} />
                </div>
              </td>
              <td>
                <Movers counts={counts} hrefOf={(outcome) => hrefWith({ dataset, outcome, page: null })} />
              </td>
              <td>
                <dl className="means">
                  {metrics.map(({ name, baseline, candidate, delta }) => (
                    <div key={name}>
                      <dt className="muted">{metricLabel(name)}</dt>
                      <dd>
                        {formatMean(baseline)}
                        {delta ? (
                          <>
                            {" "}
                            → {formatMean(candidate)} <Change value={delta} metric={name} />
                          </>
                        ) : null}
                      </dd>
                    </div>
                  ))}
                </dl>
              </td>
              <td className="number">
                <Coverage coverage={coverage.baseline} />
              </td>
              <td className="number">
                <Coverage coverage={coverage.candidate} />
              </td>
            </tr>
          ))}
        </tbody>
      </Table>
    </Panel>
  );
}
