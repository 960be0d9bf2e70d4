import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { countOf, formatCost, formatDuration, formatNumber } from "../format.ts";
import { hrefOf, useUrlState } from "../navigation.ts";
import { Figures, Table } from "../ui/content.tsx";
import { Page } from "../ui/page.tsx";
import { Panel } from "../ui/panel.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import {
  Coverage,
  formatMean,
  formatTokens,
  Movers,
  StatusBadge,
  TotalChange,
  TotalsCells,
  TotalsHeadings,
} from "./figures.tsx";
import { Interval, reachOf } from "./interval.tsx";
import { Means } from "./means.tsx";
import { againstBaselineHref, type Experiment, experimentQuery } from "./queries.ts";
import { Spending, Total } from "./verdict-summary.tsx";

interface RowProps {
  experiment: string;
  part: Experiment["datasets"][number];
  reach: number;
}

function Row({ experiment, part, reach }: RowProps): ReactNode {
  const { dataset, baseline, aggregate } = part;
  return (
    <tr>
      <th scope="row" className="subject">
        <Link href={hrefOf("/", { dataset, run: part.run_ids.at(-1) })}>{dataset}</Link>{" "}
        {(part.status !== "completed" || part.failed_executions > 0) && <StatusBadge figures={part} />}
        <small className="muted below">
          <Link href={`/config/${part.config_version}`}>v{part.config_version}</Link> · {part.model} ·{" "}
          {countOf(part.run_count, "run")}
        </small>
      </th>
      <td className="number">{formatMean(part.score)}</td>
      {baseline ? (
        <>
          <td>
            <Link className="plain change" href={againstBaselineHref(experiment, { dataset })}>
              <TotalChange difference={baseline.difference} />
              <Interval difference={baseline.difference} reach={reach} />
            </Link>
          </td>
          <td>
            <Movers
              counts={baseline.counts}
              hrefOf={(outcome) => againstBaselineHref(experiment, { dataset, outcome })}
            />
          </td>
        </>
      ) : (
        <td colSpan={2} className="muted">
          Not in the baseline
        </td>
      )}
      <td>
        <Means of={aggregate} changes={baseline?.metrics} />
      </td>
      <td className="number">
        <Coverage coverage={aggregate.coverage} of={part.eval_set_total} />
      </td>
      <TotalsCells totals={part.totals} />
    </tr>
  );
}

function Datasets({ experiment: { name, overall, datasets } }: { experiment: Experiment }): ReactNode {
  const reach = reachOf(datasets.flatMap(({ baseline }) => baseline?.difference ?? []));
  const { totals } = overall;
  return (
    <Panel title="Datasets" summary="Changes are over the cases that the baseline also scored" flush>
      <div className="padded above-table">
        <Figures
          values={{
            "Mean score": formatMean(overall.score),
            "Cases scored": formatNumber(overall.scored_cases),
            Runs: formatNumber(overall.run_count),
            Executions: formatNumber(totals.executions),
            Time: formatDuration(totals.time_ms),
            Tokens: formatTokens(totals.tokens),
            Cost: formatCost(totals.cost_usd),
            "Judge's cost": totals.judge_cost_usd !== 0 && formatCost(totals.judge_cost_usd),
          }}
        />
        {totals.cost_usd === null && (
          <small className="muted">
            A cost is unknown when a reply gives no token counts, or its model had no{" "}
            <Link href="/settings">price</Link>.
          </small>
        )}
      </div>
      <Table label="Datasets">
        <thead>
          <tr>
            <th>Dataset</th>
            <th className="number">Score</th>
            <th>Against the baseline</th>
            <th>Cases that moved</th>
            <th>Means</th>
            <th className="number">Scored</th>
            <TotalsHeadings />
          </tr>
        </thead>
        <tbody>
          {datasets.map((part) => (
            <Row key={part.dataset} experiment={name} part={part} reach={reach} />
          ))}
        </tbody>
      </Table>
    </Panel>
  );
}

function Results({ experiment }: { experiment: Experiment }): ReactNode {
  const { name, overall, warnings } = experiment;
  const cases = (
    <Link className="button primary" href={againstBaselineHref(name)}>
      See the cases
    </Link>
  );
  return (
    <>
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      {overall.status === "incomplete" && (
        <Notice tone="warn">
          Some calls failed, so evidence is missing. Open an incomplete dataset to resume its run.
        </Notice>
      )}
      {overall.baseline ? (
        <div className="verdict">
          <Panel title="Against the baseline" actions={cases}>
            <Total {...overall.baseline} />
          </Panel>
          <Spending efficiency={overall.baseline.efficiency} />
        </div>
      ) : (
        <Notice>
          The baseline has none of these datasets. To make this experiment the baseline, give its name to{" "}
          <code>plumbline baseline capture --experiment-name</code>.
        </Notice>
      )}
      <Datasets experiment={experiment} />
    </>
  );
}

export function ExperimentPage(): ReactNode {
  const name = useUrlState().params.get("name") ?? "";
  const query = useQuery(experimentQuery(name));
  const actions = (
    <>
      <Link href="/experiments">All experiments</Link>
      <Link className="button" href={hrefOf("/experiments/compare", { b: `experiment:${name}` })}>
        Compare with another
      </Link>
    </>
  );
  return (
    <Page
      title={name || "Experiment"}
      summary={query.data && <StatusBadge figures={query.data.overall} />}
      actions={actions}
    >
      <Loaded query={query} what="the experiment">
        {(experiment) => <Results experiment={experiment} />}
      </Loaded>
    </Page>
  );
}
