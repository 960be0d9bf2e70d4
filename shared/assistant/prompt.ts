import type { Prompt } from "../config/agent.ts";
import type { AssembledPrompt } from "../models/model.ts";
import { textOf } from "./excerpt.ts";

function paragraphs(parts: readonly (string | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** For a `model` target. We add no words of our own, so the model sees what it would see in the team's product. */
export function assembleAnswerPrompt(prompt: Prompt, question: string, input: unknown): AssembledPrompt {
  const { system, task, instructions, output_format, json_example, user } = prompt;
  return {
    messages: [
      { role: "system", content: paragraphs([system, task, instructions, output_format, json_example]) },
      { role: "user", content: paragraphs([user, question, textOf(input)]) },
    ],
    sections: [],
  };
}
