import type { Result } from "../../shared/scoring/result.ts";
import { type GatedDataset, type ReplicateRequest, stepGate } from "../../shared/verdicts/gate.ts";

/** Runs one case once. */
export type Agent = (caseId: string) => Result;

export interface GateSetup {
  cases: number;
  baseline: Agent;
  candidate: Agent;
  baselineReplicates?: number;
  canRerunBaseline?: boolean;
}

export const labels = { baseline: "baseline", candidate: "candidate" };

export function runAll(agent: Agent, cases: number, replicates: number): Result[] {
  return Array.from({ length: cases * replicates }, (_, index) => agent(String(index % cases)));
}

/** Plays the part of the queue: gives the gate every replicate that it asks for, until it decides. */
export function driveGate({ cases, baselineReplicates = 3, canRerunBaseline = false, ...agents }: GateSetup) {
  const dataset = {
    name: "set",
    agent: null,
    canRerunBaseline,
    baseline: { results: runAll(agents.baseline, cases, baselineReplicates), confirmations: [] as Result[] },
    candidate: { results: runAll(agents.candidate, cases, 1), confirmations: [] as Result[] },
  } satisfies GatedDataset;
  const rounds: ReplicateRequest[][] = [];
  for (;;) {
    const step = stepGate({ labels, datasets: [dataset] });
    if (step.state === "decided") return { ...step, rounds, calls: cases + step.gate.confirmation_replicates };
    rounds.push(step.wanted);
    for (const { side, case_id, count } of step.wanted) {
      dataset[side].confirmations.push(...Array.from({ length: count }, () => agents[side](case_id)));
    }
  }
}
