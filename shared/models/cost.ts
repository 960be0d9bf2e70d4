import type { Usage } from "./model.ts";
import type { Price } from "./settings.ts";

const TOKENS_PER_PRICE = 1_000_000;

function ratesFor(inputTokens: number, price: Price): Required<Omit<Price, "long_input">> {
  const rates = price.long_input && inputTokens > price.long_input.above_tokens ? price.long_input : price;
  const { input, output, cache_read = input, cache_write = input } = rates;
  return { input, output, cache_read, cache_write };
}

/** In US dollars. Null when the price or the usage is unknown, since unknown is not free. */
export function costOf(usage: Usage | null, price: Price | null): number | null {
  if (!price) return null;
  if (!usage) return price.input === 0 && price.output === 0 ? 0 : null;
  const rates = ratesFor(usage.input_tokens, price);
  const uncached = Math.max(0, usage.input_tokens - usage.cache_read_tokens - usage.cache_write_tokens);
  const total =
    uncached * rates.input +
    usage.cache_read_tokens * rates.cache_read +
    usage.cache_write_tokens * rates.cache_write +
    usage.output_tokens * rates.output;
  return total / TOKENS_PER_PRICE;
}

/** The most that a call can cost: all its input at the dearest rate, and its output cap used up. */
export function worstCaseCost(inputTokens: number, maxOutputTokens: number, price: Price): number;
export function worstCaseCost(inputTokens: number, maxOutputTokens: number, price: Price | null): number | null;
export function worstCaseCost(inputTokens: number, maxOutputTokens: number, price: Price | null): number | null {
  if (!price) return null;
  const { input, output, cache_read, cache_write } = ratesFor(inputTokens, price);
  return (inputTokens * Math.max(input, cache_read, cache_write) + maxOutputTokens * output) / TOKENS_PER_PRICE;
}
