import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Difference } from "../../../shared/verdicts/verdict.ts";
import { countOf, formatTime } from "../format.ts";
import { useUrlState } from "../navigation.ts";
import { Badge } from "../ui/badge.tsx";
import { Table } from "../ui/content.tsx";
import { GateBadge } from "../ui/gate-link.tsx";
import { OlderPager } from "../ui/paging.tsx";
import { Panel } from "../ui/panel.tsx";
import { Empty, Loaded, LoadFailure } from "../ui/states.tsx";
import {
  formatMean,
  Movers,
  READING_TONES,
  StatusBadge,
  TotalChange,
  TotalsCells,
  TotalsHeadings,
} from "./figures.tsx";
import { againstBaselineHref, type Experiment, experimentHref, experimentQuery, experimentsQuery } from "./queries.ts";

/** Each row works out a verdict, so a page is short. */
const PAGE_SIZE = 12;

function Reading({ difference }: { difference: Difference }): ReactNode {
  const { cases, reading } = difference;
  if (cases === 0 && reading !== "worse") return <Badge tone="warn">not comparable</Badge>;
  return (
    <>
      <TotalChange difference={difference} /> <Badge tone={READING_TONES[reading]}>{reading}</Badge>
    </>
  );
}

function Cells({ experiment: { name, overall, datasets } }: { experiment: Experiment }): ReactNode {
  const { baseline } = overall;
  return (
    <>
      {baseline ? (
        <>
          <td className="unbroken">
            <Link className="plain" href={againstBaselineHref(name)}>
              <Reading difference={baseline.difference} />{" "}
            </Link>
            {baseline.gates.map((gate) => (
              <span key={gate.id} className="below">
                <GateBadge gate={gate} />
              </span>
            ))}
          </td>
          <td>
            <Movers counts={baseline.counts} hrefOf={(outcome) => againstBaselineHref(name, { outcome })} />
          </td>
        </>
      ) : (
        <td colSpan={2} className="muted">
          No baseline for its datasets
        </td>
      )}
      <td className="number">
        {formatMean(overall.score)}
        <small className="muted below">
          {countOf(overall.scored_cases, "case")}, {countOf(datasets.length, "dataset")}
        </small>
      </td>
      <TotalsCells totals={overall.totals} />
    </>
  );
}

function Row({ name, ranAt }: { name: string; ranAt: string }): ReactNode {
  const query = useQuery(experimentQuery(name));
  return (
    <tr>
      <th scope="row" className="subject">
        <Link href={experimentHref(name)}>{name}</Link> {query.data && <StatusBadge figures={query.data.overall} />}
        <small className="muted below">{formatTime(ranAt)}</small>
      </th>
      {query.data ? (
        <Cells experiment={query.data} />
      ) : (
        <td colSpan={6} className="muted">
          {query.error ? <LoadFailure query={query} what="its figures" /> : "Loading…"}
        </td>
      )}
    </tr>
  );
}

export function ExperimentList(): ReactNode {
  const before = useUrlState().params.get("before") ?? undefined;
  const query = useQuery(experimentsQuery({ before, limit: PAGE_SIZE }));
  return (
    <Panel title="Latest first" summary="Changes are over the cases that the baseline also scored" flush>
      <Loaded query={query} what="the experiments">
        {({ experiments, next_before }) => (
          <>
            {experiments.length === 0 ? (
              <Empty title="No experiments yet">
                Name one under More options in <Link href="/">Evals</Link>, or run{" "}
                <code>plumbline run --name my-change</code>.
              </Empty>
            ) : (
              <Table label="Experiments">
                <thead>
                  <tr>
                    <th>Experiment</th>
                    <th>Against the baseline</th>
                    <th>Cases that moved</th>
                    <th className="number">Score</th>
                    <TotalsHeadings />
                  </tr>
                </thead>
                <tbody>
                  {experiments.map(({ name, last_run_at }) => (
                    <Row key={name} name={name} ranAt={last_run_at} />
                  ))}
                </tbody>
              </Table>
            )}
            <OlderPager what="experiments" next={next_before} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
