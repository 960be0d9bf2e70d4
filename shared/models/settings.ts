import { z } from "zod";

const perMinute = z.number().positive().optional();

export const Limits = z.strictObject({
  requests_per_minute: perMinute,
  tokens_per_minute: perMinute,
  input_tokens_per_minute: perMinute,
  output_tokens_per_minute: perMinute,
  concurrency: z.int().positive().optional(),
});
export type Limits = z.infer<typeof Limits>;

/** One entry of `config/providers.yaml`. It names the variable that holds a key, never the key. */
export const ProviderSettings = z.strictObject({
  protocol: z.enum(["builtin", "openai", "openai-compatible", "anthropic", "bedrock"]),
  base_url: z.url({ protocol: /^https?$/ }).optional(),
  base_url_env: z.string().optional(),
  api_key_env: z.string().optional(),
  default_model: z.string().optional(),
  /** Runs on the team's own hardware, so its tokens cost nothing. */
  local: z.boolean().default(false),
  timeout_seconds: z.number().positive().max(840).optional(),
  limits: Limits.optional(),
  model_limits: z.record(z.string(), Limits).optional(),
});
export type ProviderSettings = z.infer<typeof ProviderSettings>;

const Rates = z.strictObject({
  input: z.number().nonnegative(),
  output: z.number().nonnegative(),
  cache_read: z.number().nonnegative().optional(),
  cache_write: z.number().nonnegative().optional(),
});

/** US dollars per million tokens. */
export const Price = Rates.extend({
  /** Some models bill the whole call at higher rates once its input passes a size. */
  long_input: Rates.extend({ above_tokens: z.int().positive() }).optional(),
});
export type Price = z.infer<typeof Price>;

/** What a model accepts: one entry of `config/models.yaml`. */
export const ModelFacts = z.strictObject({
  context_tokens: z.int().positive().optional(),
  max_output_tokens: z.int().positive().optional(),
  /** Takes `reasoning_effort`. */
  reasoning: z.boolean().optional(),
  /** Takes `temperature` and `top_p`. */
  sampling: z.boolean().optional(),
});
export type ModelFacts = z.infer<typeof ModelFacts>;

/** Facts and prices are keyed `provider/model`. */
export const ModelSettings = z.object({
  providers: z.record(z.string(), ProviderSettings),
  facts: z.record(z.string(), ModelFacts),
  prices: z.record(z.string(), Price),
});
export type ModelSettings = z.infer<typeof ModelSettings>;
