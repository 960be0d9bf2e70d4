import { removeReasoning } from "../text/reasoning.ts";
import { ungraded } from "./judge.ts";
import type { AssistantOutput } from "./output.ts";

const GRADED_WITH_REASONING =
  "The judge saw the model's reasoning as part of this answer; run the case again to grade it.";

/** Version 0.1 stored reasoning as part of the answer, and its judge graded both. Other output is returned as it is. */
export function removeStoredReasoning<Output extends AssistantOutput>(output: Output): Output {
  const answer = removeReasoning(output.answer);
  if (answer === output.answer) return output;
  return { ...output, answer, ...(output.grade && { grade: ungraded(GRADED_WITH_REASONING) }) };
}
