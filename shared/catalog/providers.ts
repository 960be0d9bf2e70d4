import { z } from "zod";
import { unique } from "../collections.ts";
import type { ModelChoice } from "../models/model.ts";
import { ProviderSettings } from "../models/settings.ts";
import { getCatalog, getDataset, getModelSettings, type PublishedCatalog } from "../store/catalog.ts";
import type { Store } from "../store/store.ts";
import { getVersion } from "../store/versions.ts";

export const ProviderView = z.object({
  name: z.string(),
  protocol: ProviderSettings.shape.protocol,
  default_model: z.string().nullable(),
  free: z.boolean(),
  models: z.array(z.string()).describe("Those that the config names. Any other that the provider serves runs too."),
});
export type ProviderView = z.infer<typeof ProviderView>;

export function isFree(settings: ProviderSettings | undefined): boolean {
  return settings !== undefined && (settings.local || settings.protocol === "builtin");
}

/** The models of the active agents, and of the judges. */
export async function modelsInUse(store: Store, catalog: PublishedCatalog): Promise<ModelChoice[]> {
  const assistants = catalog.datasets.filter(({ kind }) => kind === "assistant");
  const [{ agents }, datasets] = await Promise.all([
    getVersion(store, catalog.active_version),
    Promise.all(assistants.map(({ key }) => getDataset(store, key))),
  ]);
  const judges = datasets.flatMap((dataset) => (dataset.kind === "assistant" && dataset.judge) || []);
  return [...Object.values(agents), ...judges];
}

/** For pickers. It gives no address, and no key's name. */
export async function listProviders(store: Store): Promise<ProviderView[]> {
  const catalog = await getCatalog(store);
  const [{ providers, facts, prices }, inUse] = await Promise.all([
    getModelSettings(store, catalog.models_key),
    modelsInUse(store, catalog),
  ]);
  const keys = [...Object.keys({ ...prices, ...facts }), ...inUse.map(({ provider, model }) => `${provider}/${model}`)];
  return Object.entries(providers).map(([name, settings]) => {
    const { protocol, default_model = null } = settings;
    const named = keys.filter((key) => key.startsWith(`${name}/`)).map((key) => key.slice(name.length + 1));
    const models = unique(default_model ? [default_model, ...named] : named);
    return { name, protocol, default_model, free: isFree(settings), models };
  });
}
