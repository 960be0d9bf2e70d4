import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { type DatasetEntry, datasetsQuery } from "../api/queries.ts";
import type { Selection } from "../evals/launch/case-list.tsx";
import { LaunchPanel } from "../evals/launch/panel.tsx";
import { RunItem } from "../evals/runs/run-item.tsx";
import { baselineQuery, type Run, runListQuery, verdictQuery } from "../experiments/queries.ts";
import { Spending, StillRunning, Total } from "../experiments/verdict-summary.tsx";
import { useUrlChoice, useUrlState, verdictHref } from "../navigation.ts";
import { Segmented } from "../ui/controls.tsx";
import { Panel } from "../ui/panel.tsx";
import { Empty, Loaded, LoadFailure, Notice } from "../ui/states.tsx";
import type { Version } from "./queries.ts";

const RUNS_OF_EACH = 2;

function TrialVerdict({ sides }: { sides: { a: string; b: string; dataset: string } }): ReactNode {
  const query = useQuery(verdictQuery({ baseline: sides.a, candidate: sides.b, dataset: sides.dataset }));
  const cases = (
    <Link className="button" href={verdictHref(sides)}>
      See the cases
    </Link>
  );
  return (
    <>
      <Panel title="Verdict" summary={`${sides.b} against ${sides.a}`} actions={cases}>
        <Loaded query={query} what="the verdict">
          {(verdict) => (
            <>
              <StillRunning verdict={verdict} />
              <Total {...verdict} difference={verdict.overall} />
            </>
          )}
        </Loaded>
      </Panel>
      {query.data && <Spending efficiency={query.data.efficiency} />}
    </>
  );
}

interface TrialProps {
  dataset: DatasetEntry;
  version: number;
  /** Null when this version is the active one. */
  rival: number | null;
}

function Results({ dataset, version, rival, runs }: TrialProps & { runs: Run[] }): ReactNode {
  const baseline = useQuery(baselineQuery);
  const hasRun = (each: number | null): boolean => runs.some(({ config_version }) => config_version === each);
  const hasBaseline = baseline.data?.datasets.some((each) => each.dataset === dataset.name);
  const against = hasRun(rival) ? `v${rival}` : hasBaseline && "baseline";
  return (
    <>
      <LoadFailure query={baseline} what="the baseline" />
      {hasRun(version) && rival !== null && !hasRun(rival) && (
        <Notice>
          The active v{rival} has not run {dataset.name}. Choose it above and run the same cases, to compare the two.
        </Notice>
      )}
      {hasRun(version) && against && (
        // Asked for again whenever a run starts or ends.
        <TrialVerdict
          key={runs.map(({ id, state }) => id + state).join()}
          sides={{ a: against, b: `v${version}`, dataset: dataset.name }}
        />
      )}
      <Panel title="Latest runs" flush>
        {!hasRun(version) && (
          <Empty title={`v${version} has not run ${dataset.name}`}>
            Choose cases, check the plan's cost, and press RUN.
          </Empty>
        )}
        <ul className="runs">
          {runs.map((run) => (
            <RunItem key={run.id} run={run} dataset={dataset} />
          ))}
        </ul>
      </Panel>
    </>
  );
}

function Bench({ picker, ...props }: TrialProps & { picker: ReactNode }): ReactNode {
  const { dataset, version, rival } = props;
  const [selection, setSelection] = useState<Selection>("all");
  const [side, setSide] = useUrlChoice("side", ["this", "active"]);
  const runsOf = (config_version: number) =>
    runListQuery({ dataset: dataset.name, config_version, limit: RUNS_OF_EACH });
  const own = useQuery(runsOf(version));
  const others = useQuery(runsOf(rival ?? version));
  const options = [
    { value: "this", label: `v${version}` },
    { value: "active", label: `v${rival}, active` },
  ] as const;
  return (
    <>
      <div className="row">
        <span className="muted">Run</span>
        {rival === null ? (
          `v${version}`
        ) : (
          <Segmented label="Version to run" value={side} options={options} onChange={setSide} />
        )}
        <span className="muted">on</span>
        {picker}
      </div>
      <div className="trial">
        <LaunchPanel
          dataset={dataset}
          selection={selection}
          onSelect={setSelection}
          configVersion={side === "active" ? (rival ?? version) : version}
        />
        <div className="stack">
          <Loaded query={own} what="the runs">
            {({ runs }) => (
              <Loaded query={others} what="the runs">
                {(other) => (
                  <Results
                    {...props}
                    runs={rival === null ? runs : [...runs, ...other.runs].sort((a, b) => b.id - a.id)}
                  />
                )}
              </Loaded>
            )}
          </Loaded>
        </div>
      </div>
    </>
  );
}

export function Trial({ version, active }: { version: Version; active: number }): ReactNode {
  const query = useQuery(datasetsQuery);
  const { params, update } = useUrlState();
  return (
    <Loaded query={query} what="the datasets">
      {({ datasets: all }) => {
        // A run of any other dataset would be filed under another version.
        const datasets = all.filter(({ agent }) => (version.http_target ? agent === null : agent !== null));
        const dataset =
          datasets.find(({ name }) => name === params.get("dataset")) ??
          datasets.find(({ agent }) => agent === params.get("agent")) ??
          datasets[0];
        if (!dataset) {
          return (
            <Empty title="No dataset uses this version">
              Run your own agent from <Link href="/">Evals</Link>.
            </Empty>
          );
        }
        const picker = (
          <select
            aria-label="Dataset"
            value={dataset.name}
            onChange={(event) => update({ dataset: event.target.value })}
          >
            {datasets.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        );
        const rival = version.active || version.http_target ? null : active;
        return <Bench key={dataset.name} dataset={dataset} version={version.version} rival={rival} picker={picker} />;
      }}
    </Loaded>
  );
}
