import type { Agent } from "./queries.ts";

export type PromptField = keyof Agent["prompt"];
export type Parameter = keyof Agent["parameters"];

export const PROMPT_FIELDS = Object.entries({
  system: "System prompt",
  task: "Task",
  instructions: "Instructions",
  output_format: "Output format",
  json_example: "JSON example",
  user: "User message",
} satisfies Record<PromptField, string>) as [PromptField, string][];

export const PARAMETERS = Object.entries({
  temperature: "Temperature",
  top_p: "Top p",
  max_output_tokens: "Max output tokens",
  reasoning_effort: "Reasoning effort",
} satisfies Record<Parameter, string>) as [Parameter, string][];
