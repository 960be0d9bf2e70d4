import { z } from "zod";
import { unique } from "../collections.ts";
import type { ConfigContent } from "../config/agent.ts";

export const VersionModels = z.object({
  agent_models: z
    .record(z.string(), z.union([z.string(), z.number()]))
    .describe("By <Agent>_provider, <Agent>_model, and <Agent>_<parameter> for each parameter that is set."),
  display_text: z.string(),
  cmdline_attention_preprocessor_enabled: z.boolean(),
  proc_tree_attention_preprocessor_enabled: z.boolean(),
});
export type VersionModels = z.infer<typeof VersionModels>;

function displayTextOf({ agents, http_target }: ConfigContent): string {
  if (http_target)
    return [`HTTP target at ${http_target.revision}`, ...(http_target.model ? [http_target.model] : [])].join(", ");
  const choices = Object.entries(agents).map(([name, { provider, model }]) => ({
    name,
    model: `${provider}/${model}`,
  }));
  const models = unique(choices.map(({ model }) => model));
  return (models.length === 1 ? models : choices.map(({ name, model }) => `${name}: ${model}`)).join("\n");
}

export function modelsOfVersion(config: ConfigContent): VersionModels {
  const { agents } = config;
  const settings = Object.entries(agents).flatMap(([name, { provider, model, parameters }]) =>
    Object.entries({ provider, model, ...parameters }).map(([field, value]) => [`${name}_${field}`, value]),
  );
  return {
    agent_models: Object.fromEntries(settings),
    display_text: displayTextOf(config),
    cmdline_attention_preprocessor_enabled: agents.CmdlineExtract?.layout?.attention !== undefined,
    proc_tree_attention_preprocessor_enabled: agents.ProcTreeExtract?.layout?.attention !== undefined,
  };
}
