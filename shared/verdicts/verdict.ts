import { z } from "zod";
import { Coverage, Standing } from "../scoring/coverage.ts";

/** In the order in which a verdict lists its cases. */
export const Outcome = z.enum(["regression", "not_comparable", "flake", "improvement", "gap", "unchanged"]);
export type Outcome = z.infer<typeof Outcome>;

export const SignalName = z.enum(["f1", "count_error", "checklist", "steady_checks", "answer_quality"]);
export type SignalName = z.infer<typeof SignalName>;

const ReplicateValues = z.array(z.number().nullable()).describe("One for each replicate; null is a model failure.");

export const SignalEvidence = z.object({
  name: SignalName,
  baseline: ReplicateValues,
  candidate: ReplicateValues,
  shift: z.enum(["worse", "better", "none"]),
  borderline: z.boolean().describe("One judged score that fell by nearly the noise. The gate looks again."),
});
export type SignalEvidence = z.infer<typeof SignalEvidence>;

export const CaseSide = z.object({
  standing: Standing.nullable().describe("Null when this side did not run the case."),
  execution_ids: z.array(z.int()),
});
export type CaseSide = z.infer<typeof CaseSide>;

/** Each list goes by what most of a side's replicates show. */
export const Findings = z.object({
  gained: z.array(z.string()).describe("Labelled items now found, or checks that now pass."),
  lost: z.array(z.string()).describe("Labelled items no longer found, or checks that no longer pass."),
  new_extras: z.array(z.string()).describe("Wrong items that only the candidate returns."),
  dropped_extras: z.array(z.string()).describe("Wrong items that only the baseline returns."),
  notes: z.array(z.string()).describe("The candidate's failure messages, skip reasons, hints and judge's words."),
});
export type Findings = z.infer<typeof Findings>;

export const CaseVerdict = Findings.extend({
  dataset: z.string(),
  case_id: z.string(),
  outcome: Outcome,
  evidence: z.string().describe("The figures behind the outcome, in one line."),
  confirmed: z.boolean().describe("A regression seen in confirm_after straight replicates."),
  newly_flaky: z.boolean().describe("Steady over the baseline's replicates, and swinging now."),
  missing_evidence: z.boolean().describe("The baseline scored the case, and the candidate gave nothing to compare."),
  baseline_score: z.number().nullable().describe("From 0 to 1, over every replicate, confirmations too."),
  candidate_score: z.number().nullable(),
  signals: z.array(SignalEvidence),
  baseline: CaseSide,
  candidate: CaseSide,
});
export type CaseVerdict = z.infer<typeof CaseVerdict>;

export const PairedMeans = z.object({
  cases: z.int().describe("Those with a value on both sides. The means are over these alone."),
  baseline: z.number().nullable(),
  candidate: z.number().nullable(),
  delta: z.number().nullable().describe("Candidate minus baseline."),
});
export type PairedMeans = z.infer<typeof PairedMeans>;

/** Of the case score, which runs from 0 to 1 for every kind of dataset. */
export const Difference = PairedMeans.extend({
  interval: z.object({ low: z.number(), high: z.number() }).nullable().describe("Paired, 95%, for delta."),
  reading: z
    .enum(["better", "worse", "inconclusive"])
    .describe("A total is also worse when it is so once model failures count, and better only if it stays so."),
  smallest_detectable: z
    .number()
    .nullable()
    .describe(
      "The true delta that this set would detect about 80% of the time. Null when it has too few cases for any.",
    ),
});
export type Difference = z.infer<typeof Difference>;

export const Efficiency = z.object({
  cost_usd: PairedMeans.describe("The agent's calls for one case, at list price, without the judge's."),
  latency_ms: PairedMeans,
  assessment: z.enum(["win", "trade_off", "loss", "neutral"]),
  summary: z.string(),
});
export type Efficiency = z.infer<typeof Efficiency>;

export const ConfigChange = z.object({
  agent: z.string().nullable().describe("Null for the HTTP target."),
  field: z.string().describe("Such as model, parameters.temperature, prompt.system or revision."),
  baseline: z.string().nullable().describe("Null when unset, or when diff holds the change."),
  candidate: z.string().nullable(),
  diff: z.string().nullable().describe("The hunks of a unified diff, for a prompt."),
});
export type ConfigChange = z.infer<typeof ConfigChange>;

export const OutcomeCounts = z.record(Outcome, z.int());
export type OutcomeCounts = z.infer<typeof OutcomeCounts>;

export const GateReason = z.object({
  kind: z.enum(["regression", "worse_total", "unconfirmed", "missing", "stale_baseline"]),
  dataset: z.string().nullable(),
  case_id: z.string().nullable(),
  message: z.string(),
});
export type GateReason = z.infer<typeof GateReason>;

export const GateDecision = z.object({
  exit_code: z.literal([0, 1, 3]).describe("0 passed, 1 found a fault, 3 lacks evidence."),
  reasons: z.array(GateReason).describe("Empty when the gate passed."),
  confirmation_replicates: z.int(),
  confirmation_budget: z.int(),
});
export type GateDecision = z.infer<typeof GateDecision>;

export const GateSummary = z.object({
  id: z.string(),
  run_ids: z.array(z.int()).describe("The runs that it judged."),
  decision: GateDecision.nullable().describe("Null until it has decided."),
  fault: z.string().nullable().describe("Why it will not decide."),
});
export type GateSummary = z.infer<typeof GateSummary>;

export const FailureCount = z.object({ failed: z.int(), total: z.int() }).describe("Of executions.");
export type FailureCount = z.infer<typeof FailureCount>;

export const FailureRates = z.object({
  baseline: FailureCount,
  candidate: FailureCount,
  is_higher: z.boolean().describe("The candidate fails more often than chance explains."),
});
export type FailureRates = z.infer<typeof FailureRates>;

export const DatasetVerdict = z.object({
  name: z.string(),
  counts: OutcomeCounts,
  difference: Difference,
  metrics: z.array(PairedMeans.extend({ name: z.string() })),
  coverage: z.object({ baseline: Coverage, candidate: Coverage }),
});
export type DatasetVerdict = z.infer<typeof DatasetVerdict>;

export const Verdict = z.object({
  format_version: z.literal(1),
  baseline: z.string().describe("What the side is called, such as v12."),
  candidate: z.string(),
  tolerance: z.number(),
  confirm_after: z.int().describe("The straight worse replicates that confirm a regression in a set of this size."),
  counts: OutcomeCounts,
  overall: Difference,
  with_failures: Difference.nullable().describe(
    "The total, had each model failure been the worst of answers. Null when neither side has one.",
  ),
  failure_rates: FailureRates.nullable()
    .default(null)
    .describe(
      "Model failures, with a gate's further replicates when the baseline has none. Null when neither side has one.",
    ),
  gates: z
    .array(
      GateSummary.extend({
        is_current: z.boolean().describe("It decided on exactly these runs, labels and baseline."),
      }),
    )
    .default([])
    .describe("The gates of the candidate's latest runs, in a comparison with the baseline."),
  efficiency: Efficiency,
  datasets: z.array(DatasetVerdict),
  config_changes: z.array(ConfigChange),
  warnings: z.array(z.string()).describe("What either side leaves out, such as cases that have left their dataset."),
  cases: z.array(CaseVerdict),
});
export type Verdict = z.infer<typeof Verdict>;

/** Failing must not be a way to look better than answering wrongly. */
export function isWorse({ overall, with_failures }: Pick<Verdict, "overall" | "with_failures">): boolean {
  return overall.reading === "worse" || with_failures?.reading === "worse";
}

export const Tolerance = z
  .number("give a number from 0 to 1")
  .min(0)
  .max(1)
  .default(0.05)
  .describe("A judge's score within this is unchanged.");

export const Report = z.object({ verdict: Verdict, gate: GateDecision.optional() });
export type Report = z.infer<typeof Report>;
