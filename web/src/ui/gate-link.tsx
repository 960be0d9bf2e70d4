import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { GateSummary } from "../../../shared/verdicts/verdict.ts";
import { api, read } from "../api/client.ts";
import { hrefOf } from "../navigation.ts";
import { Badge, type Tone } from "./badge.tsx";

export const GATE_POLL_MS = 1500;

const DECISIONS = {
  0: { label: "gate passed", tone: "good" },
  1: { label: "gate failed", tone: "bad" },
  3: { label: "gate undecided", tone: "warn" },
} as const;

export function describeGateState({ decision, fault }: Pick<GateSummary, "decision" | "fault">): {
  label: string;
  tone: Tone;
} {
  if (decision) return DECISIONS[decision.exit_code];
  return fault ? { label: "gate stopped", tone: "warn" } : { label: "gate running", tone: "info" };
}

export function buildGateHref(id: string): string {
  return hrefOf("/experiments/gate", { id });
}

export function GateBadge({ gate }: { gate: GateSummary }): ReactNode {
  const { label, tone } = describeGateState(gate);
  return (
    <Link className="plain" href={buildGateHref(gate.id)}>
      <Badge tone={tone}>{label}</Badge>
    </Link>
  );
}

/** The decision of the gate `id`, which leads to its verdict. */
export function GateLink({ id }: { id: string }): ReactNode {
  const { data } = useQuery({
    queryKey: ["gate", id, "decision"],
    queryFn: () => read(api.gates[":id"].decision.$get({ param: { id } })),
    refetchInterval: ({ state }) => state.data?.decision === null && state.data.fault === null && GATE_POLL_MS,
  });
  return data ? <GateBadge gate={data} /> : <Link href={buildGateHref(id)}>Gate</Link>;
}
