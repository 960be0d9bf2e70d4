import { BadInputError } from "../errors.ts";
import type { Parameters } from "./model.ts";
import type { ModelFacts } from "./settings.ts";

const DEFAULT_OUTPUT_CAP = 8192;

// A name may follow a fine-tune's `ft:`, or Bedrock's `openai.`.
const OPENAI_REASONING = /(?:^|^ft:|openai\.)(?:o\d|gpt-[5-9])/;
const WITHOUT_EFFORT = /^(?:ft:)?(?:gpt-[34]|chatgpt-|gpt-[\d.]+-chat)|(?:amazon|meta|mistral|cohere)\./;
const CLAUDE = /claude-/;
const CLAUDE_WITH_SAMPLING = /claude-(?:3|[a-z]+-4(?!-[7-9](?!\d)))/;
const CLAUDE_WITHOUT_EFFORT = /claude-(?:3|haiku-4|sonnet-4(?!-[6-9](?!\d))|opus-4(?!-[5-9](?!\d)))/;

export type AcceptedParameters = Parameters & { max_output_tokens: number };

export function isOpenAiReasoningModel(model: string): boolean {
  return OPENAI_REASONING.test(model);
}

export function isClaude(model: string): boolean {
  return CLAUDE.test(model);
}

function takesSampling(model: string, effort: string | undefined): boolean {
  if (isClaude(model)) return CLAUDE_WITH_SAMPLING.test(model);
  return !isOpenAiReasoningModel(model) || effort === "none";
}

function takesEffort(model: string): boolean {
  return !WITHOUT_EFFORT.test(model) && !CLAUDE_WITHOUT_EFFORT.test(model);
}

function samplingFor(model: string, { temperature, top_p }: Parameters): Parameters {
  if (!isClaude(model) || temperature === undefined) return { temperature, top_p };
  if (temperature > 1) throw new BadInputError(`parameters.temperature: ${model} takes 0 to 1, not ${temperature}`);
  // Claude rejects a request that sets both.
  return { temperature };
}

/** Leaves out what the model would reject, so that one agent's parameters serve every model. Facts win over its family. */
export function acceptedParameters(model: string, facts: ModelFacts, wanted: Parameters): AcceptedParameters {
  const effort = (facts.reasoning ?? takesEffort(model)) ? wanted.reasoning_effort : undefined;
  return {
    ...((facts.sampling ?? takesSampling(model, effort)) ? samplingFor(model, wanted) : {}),
    reasoning_effort: effort,
    max_output_tokens: Math.min(wanted.max_output_tokens ?? DEFAULT_OUTPUT_CAP, facts.max_output_tokens ?? Infinity),
  };
}
