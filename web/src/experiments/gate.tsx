import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { GATE_WORDS } from "../../../shared/verdicts/reports/wording.ts";
import { api, type Reply, read } from "../api/client.ts";
import { countOf } from "../format.ts";
import { hrefOf, useUrlState } from "../navigation.ts";
import { describeGateState, GATE_POLL_MS } from "../ui/gate-link.tsx";
import { Page } from "../ui/page.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { Comparison } from "./compare/page.tsx";

type Gate = Reply<(typeof api.gates)[":id"]["$get"]>;

function Decision({ gate: { report, fault, runs, confirmation_runs } }: { gate: Gate }): ReactNode {
  const replicateCount = confirmation_runs.reduce((count, { total }) => count + total, 0);
  const generalReasons = report?.gate.reasons.filter(({ case_id }) => case_id === null) ?? [];
  return (
    <Notice tone={describeGateState({ decision: report?.gate ?? null, fault }).tone}>
      <p>
        <strong>{report ? GATE_WORDS[report.gate.exit_code] : (fault ?? "The gate has not decided yet")}.</strong>{" "}
        {countOf(replicateCount, "further replicate")}
        {report && ` of ${report.gate.confirmation_budget} allowed`}.
      </p>
      {generalReasons.map(({ dataset, message }) => (
        <p key={`${dataset} ${message}`}>{[dataset, message].filter(Boolean).join(": ")}</p>
      ))}
      <p className="row">
        {[...runs, ...confirmation_runs].map(({ id, dataset, purpose, total }) => (
          <Link key={id} href={hrefOf("/", { dataset, run: id })}>
            Run {id}: {countOf(total, purpose === "main" ? "execution" : "further replicate")}
          </Link>
        ))}
      </p>
    </Notice>
  );
}

/** The verdict as the gate gave it, on the cases, labels and baseline of its launch. */
export function GatePage(): ReactNode {
  const id = useUrlState().params.get("id") ?? "";
  const query = useQuery({
    queryKey: ["gate", id],
    queryFn: () => read(api.gates[":id"].$get({ param: { id } })),
    refetchInterval: ({ state }) => state.data?.report === null && state.data.fault === null && GATE_POLL_MS,
  });
  return (
    <Page title="Gate" summary="Decided on the cases, labels and baseline of its launch">
      <Loaded query={query} what="the gate">
        {(gate) => (
          <>
            <Decision gate={gate} />
            {gate.report && <Comparison verdict={gate.report.verdict} gate={gate.report.gate} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
