import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatTime } from "../format.ts";
import { hrefOf } from "../navigation.ts";
import { Table } from "../ui/content.tsx";
import { Panel } from "../ui/panel.tsx";
import { Empty, Loaded, Notice } from "../ui/states.tsx";
import { Coverage, TotalsCells, TotalsHeadings } from "./figures.tsx";
import { Means } from "./means.tsx";
import { baselineQuery } from "./queries.ts";

export function BaselinePanel(): ReactNode {
  const query = useQuery(baselineQuery);
  return (
    <Panel title="The committed baseline" summary="Scored against today's labels; time and cost are as captured" flush>
      <Loaded query={query} what="the baseline">
        {({ datasets, fault }) => (
          <>
            {[fault, ...datasets.flatMap(({ warnings }) => warnings)].map(
              (warning) =>
                warning && (
                  <Notice key={warning} tone="warn">
                    {warning}
                  </Notice>
                ),
            )}
            {datasets.length === 0 ? (
              <Empty title="There is no baseline for these datasets">
                Run <code>plumbline run --name first --runs 3</code>, then{" "}
                <code>plumbline baseline capture --experiment-name first</code>.
              </Empty>
            ) : (
              <Table label="Baseline">
                <thead>
                  <tr>
                    <th>Dataset</th>

                    <th>Means</th>
                    <th className="number">Cases scored</th>
                    <TotalsHeadings />
                    <th>Captured from</th>
                  </tr>
                </thead>
                <tbody>
                  {datasets.map(({ dataset, provider, model, experiment, ran_at, git_commit, aggregate, totals }) => (
                    <tr key={dataset}>
                      <th scope="row" className="subject">
                        <Link href={hrefOf("/", { dataset })}>{dataset}</Link>
                        <small className="muted below">
                          {provider}/{model}
                        </small>
                      </th>
                      <td>
                        <Means of={aggregate} />
                      </td>
                      <td className="number">
                        <Coverage coverage={aggregate.coverage} />
                      </td>
                      <TotalsCells totals={totals} />
                      <td className="unbroken">
                        {experiment} <code className="muted">{git_commit?.slice(0, 7)}</code>
                        <small className="muted below">{formatTime(ran_at)}</small>
                      </td>
                    </tr>
                  ))}
                </tbody>
              </Table>
            )}
          </>
        )}
      </Loaded>
    </Panel>
  );
}
