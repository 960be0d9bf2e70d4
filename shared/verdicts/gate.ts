import { z } from "zod";
import { sum } from "../numbers.ts";
import { groupByCase } from "../scoring/coverage.ts";
import { streakOf } from "./case-verdict.ts";
import { type Comparison, compareSides, confirmationPlanFor } from "./compare.ts";
import { BASELINE_REPLICATES } from "./confirmation.ts";
import { describeReading } from "./reports/wording.ts";
import type { DatasetSides } from "./sides.ts";
import { type CaseVerdict, GateDecision, type GateReason, isWorse, Verdict } from "./verdict.ts";

/** Most flakes show within this many replicates, so the first round stops here and the second goes to the end. */
const SCREENING_STREAK = 3;
/** A case is left unconfirmed once more than this many of its replicates have given no evidence. */
const SPARE_REPLICATES = 2;

export interface GatedDataset extends DatasetSides {
  /** False when the baseline's agent cannot be called any more, as with an earlier revision of an HTTP target. */
  canRerunBaseline: boolean;
}

export interface GateInput extends Comparison<GatedDataset> {
  /** No more replicates can be had, so the gate must decide on what it has. */
  exhausted?: boolean;
  /** Datasets that the gate was to cover and the baseline has scores for, of which no case was run. */
  notRun?: readonly string[];
}

export const ReplicateRequest = z.object({
  side: z.enum(["baseline", "candidate"]),
  dataset: z.string(),
  case_id: z.string(),
  count: z.int().positive(),
});
export type ReplicateRequest = z.infer<typeof ReplicateRequest>;

export const GateStep = z.discriminatedUnion("state", [
  z.object({ state: z.literal("confirming"), wanted: z.array(ReplicateRequest) }),
  z.object({ state: z.literal("decided"), gate: GateDecision, verdict: Verdict }),
]);
export type GateStep = z.infer<typeof GateStep>;

interface Suspect {
  streak: number;
  next: ReplicateRequest[];
  /** Replicates from here to a confirmation, the next round's included. */
  remaining: number;
}

function suspectsIn(sides: GatedDataset, verdict: Verdict): Suspect[] {
  const reruns = groupByCase(sides.baseline.confirmations ?? []);
  const confirmations = groupByCase(sides.candidate.confirmations ?? []);
  const own = verdict.cases.filter(({ dataset }) => dataset === sides.name);
  return own.flatMap(({ dataset, case_id, outcome, signals }): Suspect[] => {
    const streak = streakOf(signals);
    if (outcome !== "regression") {
      if (!signals.some(({ borderline }) => borderline) || confirmations.has(case_id)) return [];
      const count = SCREENING_STREAK - 1;
      return [{ streak, next: [{ side: "candidate", dataset, case_id, count }], remaining: count }];
    }
    if ((confirmations.get(case_id)?.length ?? 0) - (streak - 1) > SPARE_REPLICATES) return [];
    const depth = Math.min(...signals.map(({ baseline }) => baseline.length));
    const topUp = sides.canRerunBaseline && !reruns.has(case_id) ? Math.max(0, BASELINE_REPLICATES - depth) : 0;
    const goal = streak < SCREENING_STREAK ? SCREENING_STREAK : verdict.confirm_after;
    const requests: ReplicateRequest[] = [
      { side: "baseline", dataset, case_id, count: topUp },
      { side: "candidate", dataset, case_id, count: goal - streak },
    ];
    const next = requests.filter(({ count }) => count > 0);
    return next.length > 0 ? [{ streak, next, remaining: topUp + Math.max(0, verdict.confirm_after - streak) }] : [];
  });
}

/** Keeps back enough to finish the leading suspect, so that a change which breaks many cases still has one confirmed. */
function allot(suspects: readonly Suspect[], budget: number): ReplicateRequest[] {
  const wanted: ReplicateRequest[] = [];
  let left = budget;
  for (const { next, remaining } of suspects.toSorted((a, b) => b.streak - a.streak)) {
    const cost = wanted.length === 0 ? remaining : sum(next.map(({ count }) => count));
    if (cost > left) continue;
    wanted.push(...next);
    left -= cost;
  }
  return wanted;
}

function caseReasons(entry: CaseVerdict, confirmAfter: number): GateReason[] {
  const { dataset, case_id, evidence } = entry;
  if (entry.confirmed) return [{ kind: "regression", dataset, case_id, message: `Confirmed regression: ${evidence}` }];
  if (entry.missing_evidence)
    return [{ kind: "missing", dataset, case_id, message: `Evidence is missing: ${evidence}` }];
  if (entry.outcome !== "regression") return [];
  const message = `Unconfirmed after ${streakOf(entry.signals)} of ${confirmAfter} replicates: ${evidence}`;
  return [{ kind: "unconfirmed", dataset, case_id, message }];
}

function reasonsOf(verdict: Verdict, notRun: readonly string[]): GateReason[] {
  const reasons = verdict.cases.flatMap((entry) => caseReasons(entry, verdict.confirm_after));
  if (isWorse(verdict)) {
    const message = `The total is significantly ${describeReading(verdict)}.`;
    reasons.unshift({ kind: "worse_total", dataset: null, case_id: null, message });
  }
  // An edited case is as good as new, but a new judge or a rewrite must not pass by leaving little to compare.
  for (const { name, coverage } of verdict.datasets) {
    const { stale, scored, total } = coverage.baseline.cases;
    if (stale <= scored) continue;
    const message = `${stale} of the baseline's ${total} cases are stale. Capture the baseline again.`;
    reasons.push({ kind: "stale_baseline", dataset: name, case_id: null, message });
  }
  for (const dataset of notRun) {
    const message = "None of its cases was run. To gate some datasets only, name them with --dataset.";
    reasons.push({ kind: "missing", dataset, case_id: null, message });
  }
  return reasons;
}

function exitCodeOf(reasons: readonly GateReason[]): GateDecision["exit_code"] {
  if (reasons.some(({ kind }) => kind === "regression" || kind === "worse_total")) return 1;
  return reasons.length > 0 ? 3 : 0;
}

/**
 * Call it once the first results have ended. While it answers `confirming`, run what it wants afresh, add the results
 * (failed ones too) to that side's `confirmations`, and call it again.
 */
export function stepGate(input: GateInput): GateStep {
  const verdict = compareSides(input);
  const { budget } = confirmationPlanFor(input.datasets);
  const sides = input.datasets.flatMap(({ baseline, candidate }) => [baseline, candidate]);
  const spent = sum(sides.map(({ confirmations = [] }) => confirmations.length));
  const suspects = input.exhausted ? [] : input.datasets.flatMap((dataset) => suspectsIn(dataset, verdict));
  const wanted = allot(suspects, budget - spent);
  if (wanted.length > 0) return { state: "confirming", wanted };
  const reasons = reasonsOf(verdict, input.notRun ?? []);
  const gate = { exit_code: exitCodeOf(reasons), reasons, confirmation_replicates: spent, confirmation_budget: budget };
  return { state: "decided", gate, verdict };
}
