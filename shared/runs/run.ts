import { z } from "zod";
import { PacingRules } from "../pacing/budget.ts";
import { Task } from "../queue/jobs.ts";
import { Failure } from "../scoring/failure.ts";

export const Pacing = z.discriminatedUnion("mode", [
  z.object({ mode: z.literal("auto") }),
  z.object({ mode: z.literal("throttle"), seconds: z.number() }),
  z.object({ mode: z.literal("batch") }),
]);
export type Pacing = z.infer<typeof Pacing>;

/** Where a run's calls go. Resume looks it up again, since a fixed key or address is why people resume. */
export const Route = z.object({
  models_key: z.string(),
  budget: z.string(),
  rules: PacingRules,
  /** Of an HTTP target's address, when variables fill it in. */
  address_hash: z.string().optional(),
  /** Of the addresses of the run's provider and judge. */
  providers_hash: z.string().optional(),
});
export type Route = z.infer<typeof Route>;

/** Shared by every run of one launch. */
export const CostCap = z.object({ ledger: z.string(), max_usd: z.number() });
export type CostCap = z.infer<typeof CostCap>;

/** A gate's further replicates are `confirmation` runs, which stay out of every version's and experiment's figures. */
export const Purpose = z.enum(["main", "confirmation"]);
export type Purpose = z.infer<typeof Purpose>;

export const Run = z.object({
  id: z.int(),
  dataset: z.string(),
  /** The dataset of the run's day: its labels, and the hashes of its text. */
  dataset_key: z.string(),
  config_version: z.int(),
  provider: z.string(),
  model: z.string(),
  experiment: z.string().nullable(),
  purpose: Purpose,
  /** For a confirmation run, the run whose cases it repeats. */
  parent_run_id: z.int().optional(),
  initiated_by: z.string(),
  created_at: z.iso.datetime(),
  /** Its executions have consecutive ids, in the order of the stored slots. */
  first_execution_id: z.int(),
  total: z.int(),
  slots_key: z.string(),
  pacing: Pacing,
  route: Route,
  reuse: z.boolean(),
  cost_cap: CostCap.nullable(),
  /** Queued, at least once, whenever the run finishes. */
  on_finish: Task.nullable(),

  state: z.enum(["launching", "running", "finished"]),
  /** Raised by each resume, so that a late writer cannot finish the resumed run. */
  epoch: z.int(),
  /** Epoch milliseconds: when the run was launched or resumed, and then when its countdown began. */
  started_at: z.number(),
  /** For progress bars, and to know when to look. Every other figure is counted from the executions. */
  progress: z.int(),
  /** Executions in a row that ran out of retries. */
  give_ups: z.int(),
  /** Why calls are being retried, until the next execution ends. It explains a progress bar that stands still. */
  retrying: Failure.optional(),
  halt: Failure.nullable(),
  finished_at: z.iso.datetime().nullable(),
  /** Every result of a finished run, in one object. */
  summary_key: z.string().nullable(),
});
export type Run = z.infer<typeof Run>;

export const Slot = z.object({ case_id: z.string(), replicate: z.int() });
export type Slot = z.infer<typeof Slot>;

/** What a launch or a resume has to run, stored as one object. */
export const ExecutionIds = z.array(z.int());

export const RunView = Run.pick({
  id: true,
  dataset: true,
  config_version: true,
  provider: true,
  model: true,
  experiment: true,
  purpose: true,
  initiated_by: true,
  created_at: true,
  first_execution_id: true,
  total: true,
  pacing: true,
  state: true,
  progress: true,
  retrying: true,
  halt: true,
  finished_at: true,
}).extend({ label: z.string(), gate_id: z.string().nullable().describe("The gate that launched it.") });
export type RunView = z.infer<typeof RunView>;

export function getGateId({ on_finish }: Run): string | null {
  return on_finish?.kind === "gate" ? on_finish.id : null;
}

export function viewOfRun(run: Run): RunView {
  const progress = run.state === "finished" ? run.total : Math.min(run.progress, run.total);
  return RunView.parse({ ...run, progress, label: `v${run.config_version}`, gate_id: getGateId(run) });
}
