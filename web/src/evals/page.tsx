import "./evals.css";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import { Link, useLocation } from "wouter";
import { type DatasetEntry, datasetsQuery } from "../api/queries.ts";
import { countOf } from "../format.ts";
import { hrefOf, useUrlState } from "../navigation.ts";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { AggregateScores } from "./aggregates/panel.tsx";
import { ChartPanel } from "./chart/panel.tsx";
import { CompareVersions } from "./compare/panel.tsx";
import type { Selection } from "./launch/case-list.tsx";
import { LaunchPanel } from "./launch/panel.tsx";
import { RunsPanel } from "./runs/panel.tsx";
import { ResultsPanel } from "./table/panel.tsx";

function DatasetPicker({ datasets, current }: { datasets: DatasetEntry[]; current?: DatasetEntry }): ReactNode {
  const [, navigate] = useLocation();
  return (
    <select
      className="dataset-picker"
      aria-label="Dataset"
      value={current?.name ?? ""}
      onChange={(event) => navigate(hrefOf("/", { dataset: event.target.value }))}
    >
      {!current && <option value="">Choose a dataset</option>}
      {[...Map.groupBy(datasets, ({ kind }) => kind)].map(([kind, entries]) => (
        <optgroup key={kind} label={kind === "extraction" ? "Extractors" : "Assistants"}>
          {entries.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </optgroup>
      ))}
    </select>
  );
}

function Workbench({ dataset }: { dataset: DatasetEntry }): ReactNode {
  const [selection, setSelection] = useState<Selection>("all");
  const launcher = useRef<HTMLDivElement>(null);
  const { params, update } = useUrlState();

  function showNewest(): void {
    if (params.has("before")) update({ before: null });
  }

  function chooseAgain(caseIds: string[]): void {
    setSelection(new Set(caseIds));
    launcher.current?.scrollIntoView({ block: "start" });
    launcher.current?.querySelector("input")?.focus({ preventScroll: true });
  }

  return (
    <div className="workbench">
      <div className="stack" ref={launcher}>
        <LaunchPanel dataset={dataset} selection={selection} onSelect={setSelection} onLaunched={showNewest} />
        <RunsPanel dataset={dataset} />
      </div>
      <div className="stack">
        <ResultsPanel dataset={dataset} />
        <AggregateScores dataset={dataset} onRerun={chooseAgain} />
        <ChartPanel dataset={dataset} />
        <CompareVersions dataset={dataset} />
      </div>
    </div>
  );
}

function findDataset(datasets: DatasetEntry[], wanted: string | null): DatasetEntry | undefined {
  if (wanted === null) return datasets[0];
  const isWanted = (name: string | null): boolean => name?.toLowerCase() === wanted.toLowerCase();
  return (
    datasets.find(({ name }) => isWanted(name)) ??
    datasets.find(({ agent, aliases }) => [agent, ...aliases].some(isWanted))
  );
}

export default function EvalsPage(): ReactNode {
  const catalog = useQuery(datasetsQuery);
  const wanted = useUrlState().params.get("dataset");
  const dataset = findDataset(catalog.data?.datasets ?? [], wanted);
  const summary = catalog.data && (
    <div className="row">
      <DatasetPicker datasets={catalog.data.datasets} current={dataset} />
      {dataset && (
        <span>
          {dataset.agent ?? "Your own agent"} · {countOf(dataset.cases, "case")}
          {dataset.agent !== null && (
            <>
              {" "}
              · active config{" "}
              <Link href={`/config/${catalog.data.active_version}`}>v{catalog.data.active_version}</Link>
            </>
          )}
        </span>
      )}
    </div>
  );
  return (
    <Page title="Evals" summary={summary}>
      <Loaded query={catalog} what="the datasets">
        {() =>
          dataset ? (
            <Workbench key={dataset.name} dataset={dataset} />
          ) : (
            <Empty title={wanted ? `There is no dataset named ${wanted}` : "There are no datasets yet"}>
              Choose one above, or add one with <code>plumbline dataset add</code>.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
