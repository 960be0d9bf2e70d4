import type { Agent, ConfigContent } from "../config/agent.ts";
import { BadInputError } from "../errors.ts";
import { type AssembledPrompt, estimateTokens, type Parameters } from "../models/model.ts";
import { sum } from "../numbers.ts";
import type { Endpoint } from "../providers/endpoint.ts";
import { buildRequest } from "../providers/request.ts";
import type { PreparedCall } from "./pipeline.ts";

export function requireAgent({ agents }: ConfigContent, name: string): Agent {
  const agent = agents[name];
  if (!agent) throw new BadInputError(`This config version has no agent ${name}; add prompts/${name}.md`);
  return agent;
}

export function prepareModelCall(
  endpoint: Endpoint,
  call: { prompt: AssembledPrompt; parameters: Parameters; dataset: string },
): PreparedCall {
  const { messages, sections } = call.prompt;
  const inputTokens = estimateTokens(sum(messages.map(({ content }) => content.length)));
  return { ...buildRequest(endpoint, call), sections, inputTokens };
}
