import { z } from "zod";
import { ModelChoice } from "../models/model.ts";

/** A file in `config/prompts/`: its body is `system`, and its front matter holds the rest. */
export const Prompt = z.strictObject({
  system: z.string().trim().min(1, "the prompt is empty; write the system prompt in the file"),
  task: z.string().optional(),
  instructions: z.string().optional(),
  output_format: z.string().optional(),
  json_example: z.string().optional(),
  user: z.string().optional(),
});
export type Prompt = z.infer<typeof Prompt>;

/** The parts of an extractor that shape its request. They are versioned with the agent; its scoring rules are not. */
export const RequestLayout = z.strictObject({
  attention: z.strictObject({ section: z.string(), patterns: z.array(z.string()).min(1) }).optional(),
  /** Structured items have no `value` field: they are told apart by these. */
  identity_fields: z.array(z.string()).optional(),
});
export type RequestLayout = z.infer<typeof RequestLayout>;

export const Agent = ModelChoice.extend({ prompt: Prompt, layout: RequestLayout.optional() });
export type Agent = z.infer<typeof Agent>;

export const Agents = z.record(z.string(), Agent);
export type Agents = z.infer<typeof Agents>;

/** An HTTP target's code is outside our config, so its revision stands in for it. */
export const TargetConfig = z.object({
  revision: z.string(),
  url: z.string().optional().describe("The dataset's target.url, without credentials. Format 1 did not record it."),
  address_hash: z.string().optional().describe("Of the address that variables fill in, or that is redacted in url."),
  secret_env: z.string().optional(),
  model: z.string().optional(),
  prompt_overrides: z.record(z.string(), z.string()).optional(),
});
export type TargetConfig = z.infer<typeof TargetConfig>;

/** The fields of a `TargetConfig` that say where the agent is. */
export const ADDRESS_FIELDS = ["url", "address_hash", "secret_env"] as const;

export const ConfigContent = z.object({
  agents: Agents,
  http_target: TargetConfig.optional(),
  target_agent: z
    .string()
    .optional()
    .describe("Set when a dataset has already run these agents with another one as its target."),
});
export type ConfigContent = z.infer<typeof ConfigContent>;

export const ConfigVersion = ConfigContent.extend({ version: z.int(), hash: z.string(), created_at: z.iso.datetime() });
export type ConfigVersion = z.infer<typeof ConfigVersion>;
