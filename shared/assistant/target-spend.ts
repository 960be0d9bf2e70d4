import { costOf } from "../models/cost.ts";
import { lookUpModel } from "../models/lookup.ts";
import type { Usage } from "../models/model.ts";
import type { ModelSettings, Price } from "../models/settings.ts";
import type { Spend } from "../scoring/result.ts";
import type { TargetUsage } from "./target-reply.ts";

export function usageOf(reported: TargetUsage): Usage | null {
  const input_tokens = reported.prompt_tokens ?? reported.input_tokens;
  const output_tokens = reported.output_tokens ?? reported.completion_tokens;
  if (typeof input_tokens !== "number" || typeof output_tokens !== "number") return null;
  const input = reported.input_tokens_details ?? reported.prompt_tokens_details;
  const output = reported.output_tokens_details ?? reported.completion_tokens_details;
  const [read, written] = [reported.cache_read_input_tokens ?? 0, reported.cache_creation_input_tokens ?? 0];
  // Anthropic's `input_tokens` leaves cached tokens out. A gateway that renames it `prompt_tokens` has added them.
  const countedApart = typeof reported.prompt_tokens === "number" ? 0 : read + written;
  return {
    input_tokens: input_tokens + countedApart,
    output_tokens,
    cache_read_tokens: reported.cache_read_tokens ?? input?.cached_tokens ?? read,
    cache_write_tokens: reported.cache_write_tokens ?? input?.cache_write_tokens ?? written,
    reasoning_tokens: reported.reasoning_tokens ?? output?.reasoning_tokens ?? 0,
  };
}

/** A model named without its provider is priced only when exactly one provider lists it. */
function findPrice(
  { provider, model }: Pick<TargetUsage, "provider" | "model">,
  { providers, prices }: ModelSettings,
): Price | null {
  if (!model) return null;
  if (provider && providers[provider]?.local) return { input: 0, output: 0 };
  const [price, ...others] = (provider ? [provider] : Object.keys(providers)).flatMap(
    (name) => lookUpModel(prices, name, model.startsWith(`${name}/`) ? model.slice(name.length + 1) : model) ?? [],
  );
  if (!price || others.length > 0) return null;
  return price;
}

/** The tokens are a total over the target's calls, so they cannot show whether any one call paid a long-input rate. */
export function estimateTargetCost(
  usage: Usage | null,
  name: Pick<TargetUsage, "provider" | "model">,
  models: ModelSettings,
): number | null {
  const price = findPrice(name, models);
  const mayBeLong = usage && price?.long_input && usage.input_tokens > price.long_input.above_tokens;
  return mayBeLong ? null : costOf(usage, price);
}

/** The target's own cost wins over our price for its model. With neither, the cost is unknown. */
export function spendOf(
  reported: TargetUsage,
  models: ModelSettings,
): Pick<Spend, "usage" | "list_cost_usd" | "priced_model"> {
  const usage = usageOf(reported);
  const { cost_usd = null, provider = null, model } = reported;
  if (cost_usd !== null || !model) return { usage, list_cost_usd: cost_usd, priced_model: null };
  return { usage, list_cost_usd: estimateTargetCost(usage, reported, models), priced_model: { provider, model } };
}
