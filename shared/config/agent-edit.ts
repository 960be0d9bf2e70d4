import type { z } from "zod";
import { NotFoundError, parseInput } from "../errors.ts";
import { Parameters } from "../models/model.ts";
import type { ModelSettings } from "../models/settings.ts";
import { type Agent, type Agents, Prompt } from "./agent.ts";
import { withUnixLines } from "./line-endings.ts";
import { modelUnder, Overrides } from "./overrides.ts";

/** What is left out stays as it is. */
export const AgentEdit = Overrides.pick({ provider: true, model: true }).extend({
  parameters: Parameters.optional().describe("Replaces all of the agent's parameters."),
  prompt: Prompt.partial().optional().describe("An empty text removes that field."),
});
export type AgentEdit = z.infer<typeof AgentEdit>;

/** Gives the text that a saved and reloaded prompt file would, so that a browser's CRLF makes no new version. */
function editPrompt(prompt: Prompt, edit: AgentEdit["prompt"], name: string): Prompt {
  const fields = Object.entries({ ...prompt, ...edit })
    .filter(([field, text]) => text !== "" || prompt[field as keyof Prompt] === "")
    .map(([field, text]) => [field, withUnixLines(text).toWellFormed()]);
  return parseInput(Prompt, Object.fromEntries(fields), `${name}'s prompt`);
}

function editAgent(name: string, agent: Agent, edit: AgentEdit, models: ModelSettings): Agent {
  const parameters = edit.parameters ?? agent.parameters;
  return {
    ...agent,
    ...modelUnder(agent, edit, models),
    parameters,
    prompt: editPrompt(agent.prompt, edit.prompt, name),
  };
}

export function editAgents(agents: Agents, edits: Record<string, AgentEdit>, models: ModelSettings): Agents {
  const edited = Object.entries(edits).map(([name, edit]) => {
    const agent = Object.hasOwn(agents, name) ? agents[name] : undefined;
    if (!agent) throw new NotFoundError(`Unknown agent "${name}"; use one of ${Object.keys(agents).join(", ")}`);
    return [name, editAgent(name, agent, edit, models)];
  });
  return { ...agents, ...Object.fromEntries(edited) };
}
