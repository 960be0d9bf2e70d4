import { z } from "zod";
import type { Agent, Agents, Prompt } from "../config/agent.ts";
import { BadInputError, parseInput } from "../errors.ts";
import { preserveLossyNumber } from "../lossless-json.ts";
import { type ModelChoice, Parameters } from "../models/model.ts";
import { readSource } from "./disk.ts";
import { parseJson } from "./json-list.ts";
import { withAttention } from "./load-agents.ts";
import { PromptObject } from "./prompt-file.ts";
import { faultAt } from "./source.ts";

function quotable<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema>> {
  return z.preprocess(
    (value) => (typeof value === "string" && value.trim() ? Number(value) : (value ?? undefined)),
    schema,
  );
}

const PresetEntry = z.object({
  Provider: z.string().trim().toLowerCase().nullish(),
  Model: z.string().trim().nullish(),
  Temperature: quotable(Parameters.shape.temperature).optional(),
  TopP: quotable(Parameters.shape.top_p).optional(),
  Prompt: z.object({ prompt: z.string().nullish(), instructions: z.string().nullish() }).nullish(),
  AttentionPreprocessor: z.boolean().nullish(),
});
type PresetEntry = z.infer<typeof PresetEntry>;

/** What a preset sets for one agent. Without a prompt, the agent keeps its own. */
type PresetAgent = ModelChoice & { prompt?: Prompt; attention?: boolean };
export type Preset = Record<string, PresetAgent>;

function promptOf(entry: PresetEntry, place: string): Prompt | undefined {
  const text = entry.Prompt?.prompt?.trim();
  if (!text) return undefined;
  const fields = text.startsWith("{")
    ? parseJson(`${place}.Prompt.prompt`, { json: text, line: 1 }, PromptObject, preserveLossyNumber).value
    : PromptObject.parse({ system: text });
  const { system, ...rest } = { ...PromptObject.parse({ instructions: entry.Prompt?.instructions ?? "" }), ...fields };
  if (!system) throw faultAt(`${place}.Prompt.prompt`, 'has no system prompt; set "role" or "system"');
  return { system, ...rest };
}

function agentOf(entry: PresetEntry, fallback: PresetEntry, place: string): PresetAgent {
  const provider = entry.Provider || fallback.Provider;
  const model = entry.Model || (provider === fallback.Provider ? fallback.Model : undefined);
  if (!provider || !model) throw faultAt(place, "has no Provider and Model; set both, here or under ExtractAgent");
  const temperature = entry.Temperature ?? fallback.Temperature;
  const top_p = entry.TopP ?? fallback.TopP;
  const parameters = { ...(temperature !== undefined && { temperature }), ...(top_p !== undefined && { top_p }) };
  const attention = entry.AttentionPreprocessor ?? undefined;
  return { provider, model, parameters, prompt: promptOf(entry, place), attention };
}

/** The extraction agents of a workflow preset. Its other steps, such as ranking, are not evaluated here. */
export async function readPreset(path: string): Promise<Preset> {
  const { value } = parseJson(path, { json: readSource(path).text, line: 1 }, z.record(z.string(), z.unknown()));
  const names = Object.keys(value).filter((name) => name.endsWith("Extract"));
  if (names.length === 0) throw faultAt(path, "has no agent such as CmdlineExtract; export a workflow preset again");
  const entryOf = (name: string): PresetEntry => parseInput(PresetEntry, value[name] ?? {}, `${path}: ${name}`);
  const fallback = entryOf("ExtractAgent");
  return Object.fromEntries(names.map((name) => [name, agentOf(entryOf(name), fallback, `${path}: ${name}`)]));
}

function applyTo(name: string, agent: Agent | undefined, { prompt, attention, ...choice }: PresetAgent): Agent {
  if (!agent) throw new BadInputError(`the preset sets ${name}; add prompts/${name}.md and its extractor first`);
  if (attention && !agent.layout?.attention) {
    throw new BadInputError(`the preset turns attention on for ${name}; turn it on in agents.yaml and its extractor`);
  }
  const changed = { ...agent, ...choice, prompt: prompt ?? agent.prompt };
  return withAttention(changed, attention === false ? undefined : agent.layout?.attention);
}

export function applyPreset(agents: Agents, preset: Preset): Agents {
  const changed = Object.entries(preset).map(([name, settings]) => [name, applyTo(name, agents[name], settings)]);
  return { ...agents, ...Object.fromEntries(changed) };
}
