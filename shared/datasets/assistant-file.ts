import { z } from "zod";
import { CheckList } from "../assistant/check-list.ts";
import { sha256 } from "../hash.ts";
import { ModelChoice } from "../models/model.ts";
import { AssistantCase, AssistantTarget } from "./dataset.ts";

const TITLE_CHARS = 80;

/** A case as people write it, in a dataset's file or through the API. */
export const AssistantCaseEntry = z.strictObject({
  id: z
    .string()
    .trim()
    .min(1, "give the case an id")
    .max(AssistantCase.shape.id.maxLength ?? Infinity),
  prompt: z.string().refine((prompt) => prompt.trim() !== "", "the prompt is empty; write what the agent is asked"),
  input: AssistantCase.shape.input,
  reference_answer: z.string().optional(),
  max_tool_errors: z.int().nonnegative().optional(),
  checks: CheckList.default([]),
});
export type AssistantCaseEntry = z.infer<typeof AssistantCaseEntry>;

/** `config/datasets/<name>.yaml` */
export const AssistantFile = z.strictObject({
  target: AssistantTarget,
  judge: z.strictObject(ModelChoice.partial({ model: true }).shape).optional(),
  cases: z.array(AssistantCaseEntry).nullish(),
});
export type AssistantFile = z.infer<typeof AssistantFile>;

function titleOf(prompt: string): string {
  const characters = [
    ...prompt
      .trim()
      .slice(0, 10 * TITLE_CHARS)
      .replace(/\s+/g, " "),
  ];
  return characters.length > TITLE_CHARS ? `${characters.slice(0, TITLE_CHARS - 1).join("")}…` : characters.join("");
}

/** The case's text is the entry's prompt. */
export function toAssistantCase(entry: AssistantCaseEntry, source: AssistantCase["source"]): AssistantCase {
  const { prompt, ...labels } = entry;
  return { ...labels, title: titleOf(prompt), text_sha256: sha256(prompt), text_chars: prompt.length, source };
}

/** The first entry that cannot join a dataset, and why. */
export function findCaseFault(
  entries: readonly AssistantCaseEntry[],
  hasJudge: boolean,
): { index: number; message: string } | undefined {
  const seen = new Set<string>();
  for (const [index, { id, checks }] of entries.entries()) {
    if (seen.has(id)) return { index, message: `the id "${id}" is used twice; give each case its own` };
    seen.add(id);
    if (checks.length === 0 && !hasJudge) {
      return { index, message: `nothing would score case "${id}"; give it a check, or give the dataset a judge` };
    }
  }
  return undefined;
}
