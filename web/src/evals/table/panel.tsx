import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { DatasetEntry } from "../../api/queries.ts";
import { countOf } from "../../format.ts";
import { useUrlChoice, useUrlState } from "../../navigation.ts";
import { Segmented } from "../../ui/controls.tsx";
import { Icon } from "../../ui/icon.tsx";
import { Panel } from "../../ui/panel.tsx";
import { Empty, Loaded, LoadFailure, Notice } from "../../ui/states.tsx";
import { useDebounced } from "../../ui/use-debounced.ts";
import { MetricSwitch } from "../metric-switch.tsx";
import { listShownMetrics, type MetricName, useMetric } from "../metrics.ts";
import { ModelName } from "../model-name.tsx";
import { type Figures, VERSIONS_SHOWN } from "../queries.ts";
import { useHistory } from "../use-history.ts";
import { BaselineCell } from "./baseline-cell.tsx";
import { Grid } from "./grid.tsx";
import { type Column, matrixQuery } from "./matrix.ts";

const FILTERS = [
  { value: "all", label: "All" },
  { value: "imperfect", label: "Misses" },
  { value: "failed", label: "Failed" },
  { value: "differing", label: "Changed" },
] as const;

interface HeadingProps {
  column: Column;
  provider?: string;
  figures?: Figures;
  metric: MetricName;
}

function Heading({ column, provider, figures, metric }: HeadingProps): ReactNode {
  const { hrefWith } = useUrlState();
  const names = { baseline: "Baseline", run: `Run ${column.key}`, version: column.key };
  return (
    <>
      <div className="column-name">
        <strong>{names[column.kind]}</strong>
        {column.kind === "run" && (
          <Link href={hrefWith({ run: null })} aria-label="Remove this column">
            <Icon name="cross" />
          </Link>
        )}
        {figures &&
          listShownMetrics(metric, figures).map(({ label, format, of }) => (
            <span key={label}>
              {label} {format(of(figures))}
            </span>
          ))}
        {figures?.completeness === "amber" && (
          <span className="toned" data-tone="warn" title={figures.completeness_notes.join("\n")}>
            <Icon name="warning" />
            <span className="visually-hidden">partial</span>
          </span>
        )}
      </div>
      <div className="truncate column-model">
        {column.kind === "run" && `v${column.config_version} · `}
        <ModelName provider={provider} model={column.model} version={column.config_version} />
      </div>
    </>
  );
}

function VersionPager({ versions, before }: { versions: { version: number }[]; before?: string }): ReactNode {
  const { hrefWith } = useUrlState();
  const start = versions.filter(({ version }) => version >= Number(before)).length;
  const end = Math.min(start + VERSIONS_SHOWN, versions.length);
  if (start === 0 && end === versions.length) return null;
  const from = (index: number): string => hrefWith({ before: versions[index - 1]?.version });
  return (
    <nav className="row padded pager" aria-label="Versions shown">
      <small className="muted">
        Showing {end - start} of {countOf(versions.length, "version")}
      </small>
      {start > 0 && <Link href={from(start - VERSIONS_SHOWN)}>Newer</Link>}
      {end < versions.length && <Link href={from(end)}>Older</Link>}
    </nav>
  );
}

export function ResultsPanel({ dataset }: { dataset: DatasetEntry }): ReactNode {
  const { params, update, hrefWith } = useUrlState();
  const { before, aggregates, columns, baseline, isBaselineUnrelated } = useHistory(dataset.name);
  const [metric] = useMetric(dataset);
  const [show, setShow] = useUrlChoice("show", ["all", "imperfect", "failed", "differing"]);
  const baselineCase = params.get("baseline_case");
  const typed = params.get("search") ?? "";
  const search = useDebounced(typed);
  const view = { subagent: dataset.name, before, run: params.get("run") ?? undefined, search, show };
  const isLive = aggregates.data?.aggregates.some(({ pending }) => pending > 0) ?? false;
  const firstPage = useQuery({ ...matrixQuery(view, 0, isLive), placeholderData: keepPreviousData });

  function heading(column: Column): ReactNode {
    const ofVersion = aggregates.data?.aggregates.find(({ config_version }) => `v${config_version}` === column.key);
    const ofBaseline = column.kind === "baseline" ? baseline : null;
    return (
      <Heading
        column={column}
        provider={(ofBaseline ?? ofVersion)?.provider}
        figures={ofBaseline?.aggregate ?? ofVersion}
        metric={metric}
      />
    );
  }

  const actions = (
    <>
      <input
        type="search"
        aria-label="Search the results"
        placeholder="Search cases"
        value={typed}
        onChange={(event) => update({ search: event.target.value }, { replace: true })}
      />
      <Segmented label="Show" value={show} options={FILTERS} onChange={setShow} />
      <MetricSwitch dataset={dataset} />
    </>
  );
  return (
    <Panel title="Results" summary={firstPage.data && countOf(firstPage.data.total, "case")} actions={actions} flush>
      <LoadFailure query={columns} what="the baseline's figures" />
      {columns.data?.baseline_fault && (
        <Notice tone="warn">The baseline is not up to date. {columns.data.baseline_fault}</Notice>
      )}
      {isBaselineUnrelated && (
        <Notice>
          The committed baseline has none of these cases. Name a run's experiment, then give that name to{" "}
          <code>plumbline baseline capture --experiment-name</code>.
        </Notice>
      )}
      <Loaded query={firstPage} what="the results">
        {(whole) => {
          const page = {
            ...whole,
            columns: whole.columns.filter(({ kind }) => !(isBaselineUnrelated && kind === "baseline")),
          };
          if (page.columns.length === 0) return <Empty title="No results yet">Choose cases and press RUN.</Empty>;
          if (page.total > 0) {
            const hasExpected = dataset.kind === "extraction";
            return (
              <Grid key={`${show} ${search}`} firstPage={page} {...{ view, metric, hasExpected, isLive, heading }} />
            );
          }
          return (
            <Empty title="No case matches">
              <Link href={hrefWith({ show: null, search: null })}>Show every case</Link>
            </Empty>
          );
        }}
      </Loaded>
      {columns.data && <VersionPager versions={columns.data.versions} before={before} />}
      {baselineCase !== null && <BaselineCell dataset={dataset} caseId={baselineCase} />}
    </Panel>
  );
}
