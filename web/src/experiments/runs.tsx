import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { METRICS } from "../evals/metrics.ts";
import { RunScore, StateBadge, useOutcome } from "../evals/runs/outcome.tsx";
import { formatNumber, formatTime, NONE } from "../format.ts";
import { hrefOf, useUrlState, verdictHref } from "../navigation.ts";
import { Table } from "../ui/content.tsx";
import { GateLink } from "../ui/gate-link.tsx";
import { OlderPager } from "../ui/paging.tsx";
import { Panel } from "../ui/panel.tsx";
import { Empty, Loaded, LoadFailure } from "../ui/states.tsx";
import { experimentHref, type Run, runListQuery } from "./queries.ts";

const PAGE_SIZE = 25;

function RunLink({ run: { id, dataset } }: { run: Pick<Run, "id" | "dataset"> }): ReactNode {
  return <Link href={hrefOf("/", { dataset, run: id })}>Run {id}</Link>;
}

function OutcomeCells({ run }: { run: Run }): ReactNode {
  const outcome = useOutcome(run);
  const figures = outcome.data;
  const metric = (["mae", "checklist", "quality"] as const).find(
    (name) => figures && METRICS[name].of(figures) !== null,
  );
  return (
    <>
      <td>
        <StateBadge run={run} figures={figures} /> {run.state !== "finished" && `${run.progress}/${run.total}`}
        <LoadFailure query={outcome} what="its figures" />
      </td>
      <td className="number">{figures && metric ? <RunScore metric={metric} figures={figures} /> : NONE}</td>
    </>
  );
}

/** The runs that are ticked, oldest first. They are in the URL, so they may be on different pages. */
function usePicked(): [number[], (id: number, isPicked: boolean) => void] {
  const { params, update } = useUrlState();
  const picked = (params.get("picked") ?? "").split("-").map(Number).filter(Boolean);
  const pick = (id: number, isPicked: boolean): void => {
    const next = isPicked ? [...picked, id].slice(-2) : picked.filter((each) => each !== id);
    update({ picked: next.join("-") }, { replace: true });
  };
  return [picked.toSorted((a, b) => a - b), pick];
}

function Row({ run }: { run: Run }): ReactNode {
  const [picked, pick] = usePicked();
  return (
    <tr>
      <th scope="row">
        <span className="choice">
          <input
            type="checkbox"
            aria-label={`Compare run ${run.id}`}
            checked={picked.includes(run.id)}
            onChange={(event) => pick(run.id, event.target.checked)}
          />
          <RunLink run={run} />
        </span>
      </th>
      <td>{run.dataset}</td>
      <td>
        <Link href={`/config/${run.config_version}`}>{run.label}</Link>{" "}
        <span className="muted">
          {run.provider}/{run.model}
        </span>
      </td>
      <td>
        {run.experiment && <Link href={experimentHref(run.experiment)}>{run.experiment}</Link>}{" "}
        {run.gate_id && <GateLink id={run.gate_id} />}
      </td>
      <OutcomeCells run={run} />
      <td className="number">{formatNumber(run.total)}</td>
      <td className="number muted">{formatTime(run.created_at)}</td>
    </tr>
  );
}

function CompareRuns(): ReactNode {
  const [[first, second]] = usePicked();
  if (!first) return <small className="muted">Tick one to compare it with the baseline, or two with each other</small>;
  const sides = second ? { a: `run:${first}`, b: `run:${second}` } : { a: "baseline", b: `run:${first}` };
  return (
    <Link className="button primary" href={verdictHref(sides)}>
      Compare run {second ?? first} with {second ? `run ${first}` : "the baseline"}
    </Link>
  );
}

export function AllRuns(): ReactNode {
  const before = useUrlState().params.get("before") ?? undefined;
  const query = useQuery(runListQuery({ before, limit: PAGE_SIZE }));
  return (
    <Panel title="Every run" actions={<CompareRuns />} flush>
      <Loaded query={query} what="the runs">
        {({ runs, next_before }) => (
          <>
            {runs.length === 0 ? (
              <Empty title={before ? "No older runs" : "No runs yet"}>
                Start one in <Link href="/">Evals</Link>.
              </Empty>
            ) : (
              <Table label="Runs">
                <thead>
                  <tr>
                    <th>Run</th>
                    <th>Dataset</th>
                    <th>Config</th>
                    <th>Experiment</th>
                    <th>State</th>
                    <th className="number">Score</th>
                    <th className="number">Executions</th>
                    <th className="number">Started</th>
                  </tr>
                </thead>
                <tbody className="unbroken">
                  {runs.map((run) => (
                    <Row key={run.id} run={run} />
                  ))}
                </tbody>
              </Table>
            )}
            <OlderPager what="runs" next={next_before} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
