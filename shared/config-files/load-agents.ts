import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Agent, Agents, RequestLayout } from "../config/agent.ts";
import type { Placed } from "../datasets/sync.ts";
import { type ModelChoice, Parameters } from "../models/model.ts";
import type { ModelSettings } from "../models/settings.ts";
import { readSource } from "./disk.ts";
import { layeredFiles, PACKAGE_CONFIG } from "./folder.ts";
import { parseAgentPrompt } from "./prompt-file.ts";
import { faultAt } from "./source.ts";
import { parseYaml } from "./yaml-file.ts";

const Defaults = z.strictObject({
  provider: z.string().min(1).optional(),
  model: z.string().min(1).optional(),
  parameters: Parameters.optional(),
});
const AgentEntry = Defaults.extend({ attention: z.boolean().optional() });
type AgentEntry = z.infer<typeof AgentEntry>;

export const AgentsFile = z.strictObject({
  defaults: Defaults.nullish(),
  agents: z.record(z.string(), AgentEntry.nullable()).nullish(),
});

type Providers = ModelSettings["providers"];

/** Checks the provider, and fills in its default model. */
export function chooseModel({ value, place }: Placed<AgentEntry>, providers: Providers): ModelChoice {
  const { provider = "", parameters = {} } = value;
  if (!Object.hasOwn(providers, provider)) {
    const known = Object.keys(providers).join(", ");
    throw faultAt(place, `unknown provider "${provider}"; use one of ${known}, or add it to providers.yaml`);
  }
  const model = value.model ?? providers[provider]?.default_model;
  if (!model) throw faultAt(place, `provider "${provider}" has no default model; set model`);
  return { provider, model, parameters };
}

/** A model's name means nothing to another provider, so it is inherited only under the same one. */
function inherit(base: AgentEntry, own: AgentEntry): AgentEntry {
  const provider = own.provider ?? base.provider;
  const model = own.model ?? (provider === base.provider ? base.model : undefined);
  return { ...own, provider, model, parameters: { ...base.parameters, ...own.parameters } };
}

export function readAgentEntries(directory: string): {
  defaults: Placed<AgentEntry>;
  entries: Map<string, Placed<AgentEntry>>;
} {
  let defaults: Placed<AgentEntry> = { value: {}, place: join(directory, "agents.yaml") };
  const entries = new Map<string, Placed<AgentEntry>>();
  for (const path of [PACKAGE_CONFIG, directory].map((root) => join(root, "agents.yaml")).filter(existsSync)) {
    const { value, placeOf } = parseYaml(readSource(path), AgentsFile);
    if (value.defaults) defaults = { value: inherit(defaults.value, value.defaults), place: placeOf(["defaults"]) };
    for (const [name, entry] of Object.entries(value.agents ?? {})) {
      entries.set(name, { value: entry ?? {}, place: placeOf(["agents", name]) });
    }
  }
  return { defaults, entries };
}

/** An empty layout is left out, so that equal agents hash alike. */
export function withAttention({ layout, ...agent }: Agent, attention: RequestLayout["attention"]): Agent {
  const fields = Object.entries({ ...layout, attention }).filter(([, value]) => value !== undefined);
  return fields.length > 0 ? { ...agent, layout: Object.fromEntries(fields) } : agent;
}

export function requireAgent(name: string, place: string, known: string[]): void {
  if (known.includes(name)) return;
  throw faultAt(place, `unknown agent "${name}"; add prompts/${name}.md, or use one of ${known.join(", ")}`);
}

/** One agent per prompt file. `layouts` holds what the extractors ask of their agents' requests. */
export function loadAgents(directory: string, providers: Providers, layouts: Map<string, RequestLayout>): Agents {
  const prompts = layeredFiles(directory, "prompts", ".md");
  const { defaults, entries } = readAgentEntries(directory);
  for (const [name, { place }] of entries) requireAgent(name, place, [...prompts.keys()]);

  function agentOf(name: string, path: string): Agent {
    const entry = entries.get(name);
    const value = inherit(defaults.value, entry?.value ?? {});
    const place = entry?.value.provider ? entry.place : defaults.place;
    const agent = { ...chooseModel({ value, place }, providers), prompt: parseAgentPrompt(readSource(path)) };
    const complete = { ...agent, layout: layouts.get(name) };
    return withAttention(complete, value.attention === false ? undefined : complete.layout?.attention);
  }
  return Object.fromEntries([...prompts].map(([name, path]) => [name, agentOf(name, path)]));
}
