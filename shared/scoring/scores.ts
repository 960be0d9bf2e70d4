import { z } from "zod";

/** `matched` and `missed` hold labels; `extra` and `acceptable` hold the model's items. */
export const ItemScores = z.object({
  matched: z.array(z.string()),
  missed: z.array(z.string()),
  extra: z.array(z.string()),
  acceptable: z.array(z.string()),
  precision: z.number(),
  recall: z.number(),
  f1: z.number(),
});
export type ItemScores = z.infer<typeof ItemScores>;

export const ExtractionScores = z.object({
  kind: z.literal("extraction"),
  expected_count: z.int(),
  actual_count: z.int(),
  delta: z.int(),
  actual_items: z.array(z.string()),
  not_in_article: z.array(z.string()),
  /** Null where the case has a count but no item labels. */
  items: ItemScores.nullable(),
});
export type ExtractionScores = z.infer<typeof ExtractionScores>;

export const CheckResult = z.object({ name: z.string(), passed: z.boolean(), hint: z.string().nullable() });
export type CheckResult = z.infer<typeof CheckResult>;

/** A judge fails an answer that it scores below this. */
export const JUDGE_PASS_MARK = 0.5;

export const AssistantScores = z.object({
  kind: z.literal("assistant"),
  checks: z.array(CheckResult),
  checklist: z.number().nullable().describe("Null for a case with no checks."),
  checklist_explanation: z.string(),
  passed: z.number().nullable().describe("With no checks it follows the judge, and is null when ungraded."),
  /** `ungraded`: the dataset has a judge, but it gave no valid score. The explanation then says why. */
  grading: z.enum(["graded", "ungraded", "no_judge"]),
  answer_quality: z.number().nullable(),
  answer_quality_explanation: z.string().nullable(),
});
export type AssistantScores = z.infer<typeof AssistantScores>;

export const Scores = z.discriminatedUnion("kind", [ExtractionScores, AssistantScores]);
export type Scores = z.infer<typeof Scores>;
