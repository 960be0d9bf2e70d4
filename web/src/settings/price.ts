import type { api, Reply } from "../api/client.ts";
import { formatNumber, NONE } from "../format.ts";

export type PriceRow = Reply<typeof api.prices.$get>["prices"][number];
export type Price = NonNullable<PriceRow["price"]>;
export type Rate = Exclude<keyof Price, "long_input">;

export const RATES = Object.entries({
  input: "Input",
  output: "Output",
  cache_read: "Cache read",
  cache_write: "Cache write",
} satisfies Record<Rate, string>) as [Rate, string][];

export function formatRate(usd: number | undefined): string {
  return usd === undefined
    ? NONE
    : `$${usd.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 8 })}`;
}

export function describePrice(price: Price | null): string {
  if (!price) return "unknown";
  const rates = RATES.filter(([rate]) => price[rate] !== undefined)
    .map(([rate, label]) => `${label.toLowerCase()} ${formatRate(price[rate])}`)
    .join(", ");
  const long = price.long_input;
  return long ? `${rates}; past ${formatNumber(long.above_tokens)} tokens, ${describePrice(long)}` : rates;
}
