import { z } from "zod";
import { AssistantOutput } from "../assistant/output.ts";
import { ConfigContent } from "../config/agent.ts";
import { DatasetName } from "../datasets/dataset.ts";
import { ExtractionOutput } from "../pipelines/extraction.ts";
import { Failure } from "../scoring/failure.ts";
import { Spend } from "../scoring/result.ts";
import { Scores } from "../scoring/scores.ts";
import { Totals } from "../scoring/totals.ts";

export const BASELINE_FORMAT = 2;

const OUTPUTS = { extraction: ExtractionOutput, assistant: AssistantOutput };
const spends = { target: Spend.optional(), judge: Spend.optional() };

/** One execution, without the ids and times that belong to the store it ran in. */
export const BaselineReplicate = z.discriminatedUnion("status", [
  z
    .object({ status: z.literal("completed"), scores: Scores, output: z.unknown(), ...spends })
    .refine(({ scores, output }) => OUTPUTS[scores.kind].safeParse(output).success, {
      path: ["output"],
      message: "cannot be scored",
    }),
  z.object({ status: z.literal("failed"), failure: Failure, ...spends }),
  z.object({ status: z.literal("skipped"), skip_reason: z.string(), ...spends }),
]);
export type BaselineReplicate = z.infer<typeof BaselineReplicate>;

export const BaselineCase = z.object({
  case_id: z.string(),
  input_hash: z.string(),
  labels_hash: z.string(),
  replicates: z.array(BaselineReplicate).min(1),
});
export type BaselineCase = z.infer<typeof BaselineCase>;

export const DatasetBaseline = z.object({
  experiment: z.string(),
  ran_at: z.iso.datetime().describe("When the last of its runs finished."),
  git_commit: z.string().nullable(),
  provider: z.string(),
  model: z.string(),
  totals: Totals.describe("Frozen at capture."),
  config: ConfigContent.describe("The dataset's own agent or HTTP target, and no other."),
  cases: z.array(BaselineCase),
});
export type DatasetBaseline = z.infer<typeof DatasetBaseline>;

export const Baseline = z.object({
  /** Format 1 has the same fields. Its scores and input hashes are brought up to date when they are read. */
  format_version: z.literal([1, BASELINE_FORMAT], `this release reads formats 1 and ${BASELINE_FORMAT}`),
  datasets: z.record(DatasetName, DatasetBaseline),
});
export type Baseline = z.infer<typeof Baseline>;

/** Points at each dataset's part of a baseline, so that reading one never loads the rest. */
export const StoredBaseline = z.array(z.object({ dataset: z.string(), key: z.string() }));
export type StoredBaseline = z.infer<typeof StoredBaseline>;
