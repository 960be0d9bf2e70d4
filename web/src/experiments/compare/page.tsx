import type { Report } from "../../../../shared/verdicts/verdict.ts";
import "./compare.css";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { markdownReport } from "../../../../shared/verdicts/reports/markdown.ts";
import type { Verdict } from "../../../../shared/verdicts/verdict.ts";
import { countOf } from "../../format.ts";
import { useUrlChoice, useUrlState } from "../../navigation.ts";
import { ConfigChanges } from "../../ui/config-changes.tsx";
import { Icon } from "../../ui/icon.tsx";
import { Page } from "../../ui/page.tsx";
import { Panel } from "../../ui/panel.tsx";
import { saveText } from "../../ui/save-text.ts";
import { Empty, Loaded, Notice } from "../../ui/states.tsx";
import { verdictQuery } from "../queries.ts";
import { Spending, StillRunning, Total } from "../verdict-summary.tsx";
import { Cases } from "./cases.tsx";
import { DatasetMetrics } from "./datasets.tsx";
import { SidePickers } from "./pickers.tsx";

const TOLERANCES = [0, 0.02, 0.05, 0.1, 0.2];

function WhatChanged({ changes }: { changes: Verdict["config_changes"] }): ReactNode {
  const [state, setState] = useUrlChoice("config", ["open", "closed"]);
  const fold = { isOpen: state === "open", onToggle: (isOpen: boolean) => setState(isOpen ? "open" : "closed") };
  return (
    <Panel title="What changed" summary={countOf(changes.length, "config change")} fold={fold} flush>
      {changes.length === 0 && <p className="padded muted">Both sides have the same prompts, models and parameters.</p>}
      <ConfigChanges changes={changes} />
    </Panel>
  );
}

/** It applies to a judge's score only. */
function TolerancePicker({ verdict: { datasets, tolerance } }: { verdict: Verdict }): ReactNode {
  const { update } = useUrlState();
  if (!datasets.some(({ metrics }) => metrics.some(({ name }) => name === "answer_quality"))) return null;
  return (
    <label className="choice muted">
      Judge's tolerance
      <select value={tolerance} onChange={(event) => update({ tolerance: event.target.value })}>
        {[...new Set([...TOLERANCES, tolerance])].map((each) => (
          <option key={each}>{each}</option>
        ))}
      </select>
    </label>
  );
}

/** With `gate`, the verdict is that gate's own, and its tolerance is fixed. */
export function Comparison({ verdict, gate }: Report): ReactNode {
  const report = (
    <button type="button" onClick={() => saveText(markdownReport({ verdict, gate }), "verdict.md")}>
      <Icon name="download" />
      Markdown
    </button>
  );
  return (
    <>
      {verdict.warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
      <div className="verdict">
        <Panel
          title="Verdict"
          summary={`${verdict.candidate} against ${verdict.baseline}`}
          actions={
            <>
              {!gate && <TolerancePicker verdict={verdict} />}
              {report}
            </>
          }
        >
          <StillRunning verdict={verdict} />
          <Total {...verdict} difference={verdict.overall} />
        </Panel>
        <Spending efficiency={verdict.efficiency} />
      </div>
      <div className="verdict causes">
        <WhatChanged changes={verdict.config_changes} />
        <Cases verdict={verdict} />
      </div>
      <DatasetMetrics verdict={verdict} />
    </>
  );
}

export function ComparePage(): ReactNode {
  const { params } = useUrlState();
  const [baseline, candidate] = [params.get("a") ?? "", params.get("b") ?? ""];
  const [dataset, tolerance] = ["dataset", "tolerance"].map((name) => params.get(name) ?? undefined);
  const isChosen = baseline !== "" && candidate !== "";
  const query = useQuery({ ...verdictQuery({ baseline, candidate, dataset, tolerance }), enabled: isChosen });
  return (
    <Page title="Compare" summary={<SidePickers />}>
      {isChosen ? (
        <Loaded query={query} what="the verdict">
          {(verdict) => <Comparison verdict={verdict} />}
        </Loaded>
      ) : (
        <Empty title="Choose two sides">Each is the baseline, an experiment, a config version or a run.</Empty>
      )}
    </Page>
  );
}
