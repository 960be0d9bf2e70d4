import { z } from "zod";
import { BadInputError } from "../errors.ts";
import { Parameters } from "../models/model.ts";
import type { ModelSettings, ProviderSettings } from "../models/settings.ts";
import { type Agent, type Agents, Prompt, type TargetConfig } from "./agent.ts";

export const Overrides = z.strictObject({
  provider: z.string().min(1, "name a provider").optional(),
  model: z.string().min(1, "name a model").max(500).optional(),
  parameters: Parameters.optional(),
  /** By agent or dataset name. Fields that are left out keep their configured text. */
  prompts: z.record(z.string(), Prompt.partial()).optional(),
});
export type Overrides = z.infer<typeof Overrides>;

export function requireProvider({ providers }: ModelSettings, name: string): ProviderSettings {
  const settings = Object.hasOwn(providers, name) ? providers[name] : undefined;
  if (settings) return settings;
  const known = Object.keys(providers).join(", ");
  throw new BadInputError(`Unknown provider "${name}"; use one of ${known}, or add it to providers.yaml`);
}

/** A model's name means nothing to another provider, so a new provider brings its default model. */
export function modelUnder(
  agent: Agent,
  { provider = agent.provider, model }: Pick<Overrides, "provider" | "model">,
  models: ModelSettings,
): Pick<Agent, "provider" | "model"> {
  const chosen = model ?? (provider === agent.provider ? agent.model : requireProvider(models, provider).default_model);
  if (!chosen) throw new BadInputError(`Provider ${provider} has no default model; name one with --model`);
  return { provider, model: chosen };
}

/** A provider or model goes to every agent, so that one launch over many datasets is one version. */
export function overrideAgents(agents: Agents, overrides: Overrides, models: ModelSettings): Agents {
  const entries = Object.entries(agents).map(([name, agent]) => {
    const { provider, model } = modelUnder(agent, overrides, models);
    const parameters = { ...agent.parameters, ...overrides.parameters };
    return [name, { ...agent, provider, model, parameters, prompt: { ...agent.prompt, ...overrides.prompts?.[name] } }];
  });
  return Object.fromEntries(entries);
}

export function overrideTarget(revision: string, { model, prompts = {} }: Overrides): TargetConfig {
  const texts = Object.entries(prompts).map(([name, { system }]) => {
    if (system === undefined) throw new BadInputError(`The prompt override ${name} has no text to send to the target`);
    return [name, system];
  });
  return {
    revision,
    ...(model && { model }),
    ...(texts.length > 0 && { prompt_overrides: Object.fromEntries(texts) }),
  };
}
