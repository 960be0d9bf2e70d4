import { GateLink } from "../../ui/gate-link.tsx";
import "./runs.css";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import { api, read } from "../../api/client.ts";
import type { DatasetEntry } from "../../api/queries.ts";
import { countOf, formatTime } from "../../format.ts";
import { hrefOf, useUrlState } from "../../navigation.ts";
import { Allowed } from "../../ui/allowed.tsx";
import { LoadFailure } from "../../ui/states.tsx";
import { notify } from "../../ui/toasts.tsx";
import { useMetric } from "../metrics.ts";
import { type Run, resultsKey } from "../queries.ts";
import { RunScore, StateBadge, useOutcome } from "./outcome.tsx";
import { runsKey } from "./use-runs.ts";

function useRefresh({ dataset }: Run): () => Promise<unknown> {
  const client = useQueryClient();
  return () => Promise.all([runsKey, resultsKey].map((key) => client.invalidateQueries({ queryKey: key(dataset) })));
}

function Progress({ run }: { run: Run }): ReactNode {
  const cancel = useMutation({
    mutationFn: () => api.runs[":id"].cancel.$post({ param: { id: String(run.id) } }),
    onSuccess: useRefresh(run),
  });
  return (
    <div className="row">
      <progress aria-label={`Progress of run ${run.id}`} value={run.progress} max={run.total} />
      <small className="number">
        {run.progress}/{run.total}
      </small>
      <Allowed needs="operator">
        <button type="button" disabled={cancel.isPending || run.halt !== null} onClick={() => cancel.mutate()}>
          Cancel
        </button>
      </Allowed>
    </div>
  );
}

function Resume({ run, count }: { run: Run; count: number }): ReactNode {
  const [cap, setCap] = useState("");
  const refresh = useRefresh(run);
  const resume = useMutation({
    mutationFn: () =>
      read(
        api.runs[":id"].resume.$post({ param: { id: String(run.id) }, json: cap ? { max_cost_usd: Number(cap) } : {} }),
      ),
    onSuccess: ({ resumed }) => {
      notify(`Resumed ${countOf(resumed, "execution")} of run ${run.id}`);
      return refresh();
    },
  });
  return (
    <div className="row">
      {run.halt?.reason === "cost_cap" && (
        <input
          type="number"
          min={0}
          step="any"
          aria-label="A new cost cap, in dollars"
          placeholder="New cap, $"
          value={cap}
          onChange={(event) => setCap(event.target.value)}
        />
      )}
      <button type="button" disabled={resume.isPending} onClick={() => resume.mutate()}>
        Resume {countOf(count, "execution")}
      </button>
    </div>
  );
}

export function RunItem({ run, dataset }: { run: Run; dataset: DatasetEntry }): ReactNode {
  const { params } = useUrlState();
  const [path] = useLocation();
  const metric = useMetric(dataset)[0];
  const isFinished = run.state === "finished";
  const outcome = useOutcome(run);
  const figures = outcome.data;
  const resumable = figures?.coverage.executions.failed_infrastructure ?? 0;
  const facts = [run.label, countOf(run.total, "execution"), formatTime(run.created_at)];
  return (
    <li className="stack tight padded run" aria-current={params.get("run") === String(run.id)}>
      <div className="row">
        <Link
          href={hrefOf("/", { dataset: run.dataset, run: run.id }, path === "/" ? String(params) : "")}
          title="Show this run as a column of the table"
        >
          Run {run.id}
        </Link>
        <StateBadge run={run} figures={figures} />
        {figures && <RunScore metric={metric} figures={figures} />}
      </div>
      <small className="muted">{facts.join(" · ")}</small>
      {run.gate_id && <GateLink id={run.gate_id} />}
      {run.experiment && (
        <Link className="small truncate" href={hrefOf("/experiments/view", { name: run.experiment })}>
          {run.experiment}
        </Link>
      )}
      {run.halt && run.halt.reason !== "cancelled" && <small>{run.halt.message}</small>}
      {!isFinished && <Progress run={run} />}
      {!isFinished && run.retrying && (
        <small className="toned" data-tone="warn">
          Calls are being retried. {run.retrying.message}
        </small>
      )}
      {isFinished && resumable > 0 && (
        <Allowed needs="operator">
          <Resume run={run} count={resumable} />
        </Allowed>
      )}
      <LoadFailure query={outcome} what="its figures" />
    </li>
  );
}
