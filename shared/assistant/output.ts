import { z } from "zod";
import { CheckResult } from "../scoring/scores.ts";

export const Grade = z.object({ score: z.number().min(0).max(1).nullable(), explanation: z.string() });
export type Grade = z.infer<typeof Grade>;

/** What the checks read, and no more: it goes in the baseline file. Tool results and spans stay in the attempt. */
export const AssistantOutput = z.object({
  answer: z.string(),
  tool_calls: z.array(z.object({ name: z.string(), arguments: z.unknown().optional(), error: z.string().optional() })),
  sources: z.array(z.string()),
  /** The target's own. */
  checks: z.array(CheckResult),
  /** What the target retrieved. It is here only until the judge has seen it. */
  evidence: z.array(z.object({ from: z.string(), text: z.string() })).optional(),
  grade: Grade.optional(),
});
export type AssistantOutput = z.infer<typeof AssistantOutput>;
