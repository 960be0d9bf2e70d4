import "./execution.css";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { api } from "../api/client.ts";
import { download } from "../api/download.ts";
import { caseHref } from "../datasets/queries.ts";
import { formatTime } from "../format.ts";
import { hrefOf, useUrlChoice, useUrlState } from "../navigation.ts";
import { ExecutionLink } from "../ui/content.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Icon } from "../ui/icon.tsx";
import { Loaded, LoadFailure, Notice } from "../ui/states.tsx";
import { AssistantResult } from "./assistant-result.tsx";
import { Attempts } from "./attempts.tsx";
import { Diagnoses } from "./diagnoses.tsx";
import { ExtractionResult } from "./extraction-result.tsx";
import { HowToDiagnose } from "./how-to-diagnose.tsx";
import { Messages } from "./messages.tsx";
import { Outcome } from "./outcome.tsx";
import { cellQuery, type Detail, detailQuery, diagnosesQuery, type Result } from "./queries.ts";
import { Waterfall } from "./waterfall.tsx";

const TABS = { result: "Result", messages: "Messages", trace: "Attempts and trace", diagnoses: "Diagnoses" };

function ExportBundle({ id }: { id: number }): ReactNode {
  const save = useMutation({
    mutationFn: () => download(api.executions[":id"].bundle.$get({ param: { id: String(id) }, query: {} })),
  });
  return (
    <button type="button" disabled={save.isPending} onClick={() => save.mutate()}>
      <Icon name="download" />
      Export Bundle
    </button>
  );
}

function Replicates({ result }: { result: Result }): ReactNode {
  const cell = useQuery(cellQuery(result.dataset, result.case_id, result.run_id));
  const replicates = cell.data?.results ?? [];
  if (replicates.length < 2) return <LoadFailure query={cell} what="the other replicates" />;
  return (
    <nav className="row replicate-links" aria-label="Replicates">
      <small className="muted">Replicate</small>
      {replicates.map(({ execution_id: id, replicate }) => (
        <ExecutionLink key={id} id={id} className="badge" aria-current={id === result.execution_id}>
          {replicate}
        </ExecutionLink>
      ))}
    </nav>
  );
}

function Origin({ detail: { result, run, agent_name } }: { detail: Detail }): ReactNode {
  return (
    <div className="small muted">
      <p>
        Execution {result.execution_id} of{" "}
        <Link href={hrefOf("/", { dataset: run.dataset, run: run.id })}>run {run.id}</Link> · {agent_name} · {run.label}{" "}
        · {run.provider} / {run.model} · {formatTime(result.completed_at ?? result.created_at)}
        {result.reused && " · a reused reply"}
      </p>
      <p>
        {result.case_id} · <Link href={caseHref(result.dataset, result.case_id)}>open the case</Link>
      </p>
    </div>
  );
}

function Body({ detail }: { detail: Detail }): ReactNode {
  const { result } = detail;
  const { hrefWith } = useUrlState();
  const [tab] = useUrlChoice("execution_tab", ["result", "messages", "trace", "diagnoses"]);
  const diagnoses = useQuery(diagnosesQuery(result.execution_id));
  const [newest] = diagnoses.data ?? [];
  const tabHref = (name: string): string => hrefWith({ execution_tab: name === "result" ? null : name });
  return (
    <>
      <Origin detail={detail} />
      <Replicates result={result} />
      <Outcome result={result} />
      <nav className="tabs" aria-label="Evidence">
        {Object.entries(TABS).map(([name, label]) => (
          <Link key={name} href={tabHref(name)} aria-current={name === tab ? "page" : undefined}>
            {label} {name === "diagnoses" && newest && `(${diagnoses.data?.length})`}
          </Link>
        ))}
      </nav>
      {tab !== "diagnoses" && <LoadFailure query={diagnoses} what="the diagnoses" />}
      {tab === "result" && newest && (
        <Notice action={<Link href={tabHref("diagnoses")}>Read it</Link>}>Diagnosis: {newest.summary}</Notice>
      )}
      {tab === "result" && detail.kind === "extraction" && (
        <ExtractionResult key={result.execution_id} detail={detail} />
      )}
      {tab === "result" && detail.kind === "assistant" && <AssistantResult detail={detail} />}
      {tab === "messages" && <Messages detail={detail} />}
      {tab === "trace" && <Attempts attempts={detail.attempts} />}
      {tab === "trace" && <Waterfall result={result} />}
      {tab === "diagnoses" && <Diagnoses executionId={result.execution_id} />}
    </>
  );
}

export default function ExecutionDrawer({ id }: { id: string }): ReactNode {
  const { update } = useUrlState();
  const query = useQuery(detailQuery(id));
  const actions = query.data && (
    <>
      <ExportBundle id={query.data.result.execution_id} />
      <HowToDiagnose detail={query.data} />
    </>
  );
  return (
    <Dialog
      drawer
      title={query.data?.case.title || `Execution ${id}`}
      actions={actions}
      onClose={() => update({ execution: null, execution_tab: null, span_order: null })}
    >
      <Loaded query={query} what="the execution">
        {(detail) => <Body detail={detail} />}
      </Loaded>
    </Dialog>
  );
}
