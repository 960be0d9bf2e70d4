import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { unique } from "../collections.ts";
import { requireProvider } from "../config/overrides.ts";
import { BadInputError } from "../errors.ts";
import { lookUpModel } from "../models/lookup.ts";
import { type ModelSettings, Price } from "../models/settings.ts";
import { recordAudit } from "../store/audit.ts";
import { editCatalog, getCatalog, getModelSettings, type PublishedCatalog } from "../store/catalog.ts";
import type { Store } from "../store/store.ts";
import { isFree, modelsInUse } from "./providers.ts";

export const ModelName = z.object({ provider: z.string().min(1), model: z.string().trim().min(1).max(500) });
export type ModelName = z.infer<typeof ModelName>;

export const PriceRow = ModelName.extend({
  key: z.string().describe("provider/model, as in prices.yaml."),
  price: Price.nullable().describe("US dollars per million tokens. Null is unknown, not free."),
  config_price: Price.nullable().describe("What the config folder says."),
  edited: z.boolean(),
});
export type PriceRow = z.infer<typeof PriceRow>;

interface Settings {
  current: ModelSettings;
  source: ModelSettings;
}

async function settingsOf(store: Store, catalog: PublishedCatalog): Promise<Settings> {
  const [current, source] = await Promise.all([
    getModelSettings(store, catalog.models_key),
    getModelSettings(store, catalog.source_models_key),
  ]);
  return { current, source };
}

function rowOf({ current, source }: Settings, key: string): PriceRow {
  const [provider = "", ...rest] = key.split("/");
  const model = rest.join("/");
  const price = lookUpModel(current.prices, provider, model) ?? null;
  const edited = !isDeepStrictEqual(current.prices[key], source.prices[key]);
  return { key, provider, model, price, config_price: source.prices[key] ?? null, edited };
}

export async function editedPrices(store: Store, catalog: PublishedCatalog): Promise<PriceRow[]> {
  const settings = await settingsOf(store, catalog);
  return Object.keys(settings.current.prices)
    .map((key) => rowOf(settings, key))
    .filter(({ edited }) => edited);
}

/** Every priced model, and the paid models that the config names without a price. */
export async function listPrices(store: Store): Promise<PriceRow[]> {
  const catalog = await getCatalog(store);
  const [settings, inUse] = await Promise.all([settingsOf(store, catalog), modelsInUse(store, catalog)]);
  const { providers, prices } = settings.current;
  const defaults = Object.entries(providers).flatMap(([provider, { default_model: model }]) =>
    model ? { provider, model } : [],
  );
  const paid = [...inUse, ...defaults].filter(({ provider }) => !isFree(providers[provider]));
  const keys = unique([...Object.keys(prices), ...paid.map(({ provider, model }) => `${provider}/${model}`)]);
  return keys.sort().map((key) => rowOf(settings, key));
}

/** Null goes back to the config folder's price. Calls that were already made keep the price of their day. */
export async function setPrice(
  store: Store,
  { provider, model, price }: ModelName & { price: Price | null },
  caller: string,
): Promise<PriceRow> {
  const key = `${provider}/${model}`;
  const { before, after, isChanged } = await editCatalog(store, async (catalog) => {
    const { current, source } = await settingsOf(store, catalog);
    if (price && isFree(requireProvider(current, provider))) {
      throw new BadInputError(`provider: ${provider} runs on your own hardware, so its calls are always free`);
    }
    const wanted = price ?? source.prices[key];
    if (isDeepStrictEqual(wanted, current.prices[key])) return catalog;
    const prices = { ...current.prices, [key]: wanted };
    return { ...catalog, models_key: await store.bucket.putDocument("models", { ...current, prices }) };
  });
  const row = rowOf(await settingsOf(store, after), key);
  if (before && isChanged) {
    const details = { key, previous: rowOf(await settingsOf(store, before), key).price, price: row.price };
    await recordAudit(store, { action: price ? "config.price_edited" : "config.price_reset", caller, details });
  }
  return row;
}
