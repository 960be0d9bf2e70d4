import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { type CaseTexts, eachText, type Publication, textHashesOf } from "../config/catalog.ts";
import type { Dataset } from "../datasets/dataset.ts";
import { ConflictError } from "../errors.ts";
import { contentHash } from "../hash.ts";
import type { ModelSettings } from "../models/settings.ts";
import { recordAudit } from "../store/audit.ts";
import { getAddedCases, getDataset, type PublishedCatalog, replaceCatalog } from "../store/catalog.ts";
import { STORE_FORMAT } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import { findMissingTexts, putTexts } from "../store/texts.ts";
import { saveVersion } from "../store/versions.ts";
import { storeDataset } from "./entry.ts";
import { editedPrices } from "./prices.ts";

export const Published = z.object({
  changed: z.boolean(),
  source_version: z.int().describe("The version that the config folder defines."),
  active_version: z.int(),
  changed_datasets: z.array(z.string()),
  removed_datasets: z.array(z.string()),
});
export type Published = z.infer<typeof Published>;

type Previous = PublishedCatalog | null;

/** The text goes first, so that a published case can always be run. What `texts` lacks must have been uploaded. */
async function ensureTexts(store: Store, changed: Dataset[], texts: CaseTexts, previous: Previous): Promise<void> {
  const earlier = previous?.datasets.filter((entry) => changed.some(({ name }) => name === entry.name)) ?? [];
  const stored = textHashesOf(await Promise.all(earlier.map(({ key }) => getDataset(store, key))));
  const needed = textHashesOf(changed).difference(stored);
  const missing = await findMissingTexts(store, [...needed.difference(new Set(texts.keys()))]);
  if (missing.length > 0) {
    throw new ConflictError(
      `The text of ${missing.length} cases has not been uploaded; nothing changed, so push again`,
    );
  }
  await putTexts(store, eachText(texts, needed));
}

async function publishDatasets(
  store: Store,
  sources: Dataset[],
  texts: CaseTexts,
  previous: Previous,
): Promise<Pick<PublishedCatalog, "datasets" | "datasets_format" | "added_keys">> {
  const reusable = previous?.datasets_format === STORE_FORMAT ? previous.datasets : [];
  const known = new Map(reusable.map((entry) => [entry.source_hash, entry]));
  const kept = sources.map((source) => known.get(contentHash(source)));
  const changed = sources.filter((_, index) => !kept[index]);
  await ensureTexts(store, changed, texts, previous);

  const added_keys = { ...previous?.added_keys };
  async function publishDataset(source: Dataset): ReturnType<typeof storeDataset> {
    const earlier = await getAddedCases(store, { added_keys }, source.name);
    // A case that has reached the folder is the folder's from now on.
    const ids = new Set(source.cases.map(({ id }) => id));
    const added = earlier.filter(({ id }) => !ids.has(id));
    if (added.length < earlier.length) added_keys[source.name] = await store.bucket.putDocument("added", added);
    return storeDataset(store, source, added);
  }
  const datasets = await Promise.all(sources.map((source, index) => kept[index] ?? publishDataset(source)));
  return { datasets, datasets_format: STORE_FORMAT, added_keys };
}

/** A price that someone edited holds until the folder's price for that model next changes. */
async function publishModels(
  store: Store,
  models: ModelSettings,
  previous: Previous,
): Promise<Pick<PublishedCatalog, "models_key" | "source_models_key">> {
  const edits = (previous ? await editedPrices(store, previous) : [])
    .filter(({ key, config_price }) => isDeepStrictEqual(config_price, models.prices[key] ?? null))
    .map(({ key, price }) => [key, price]);
  const source_models_key = await store.bucket.putDocument("models", models);
  if (edits.length === 0) return { source_models_key, models_key: source_models_key };
  const prices = { ...models.prices, ...Object.fromEntries(edits) };
  return { source_models_key, models_key: await store.bucket.putDocument("models", { ...models, prices }) };
}

/** Makes a config folder's content the store's current one. Publishing the same content again writes nothing. */
export async function publishCatalog(
  store: Store,
  { catalog, files }: Publication,
  { texts = new Map(), caller }: { texts?: CaseTexts; caller: string },
): Promise<Published> {
  const source_hash = contentHash({ catalog, files, format: STORE_FORMAT });
  const { before, after, isChanged } = await replaceCatalog(store, async (previous) => {
    if (previous?.source_hash === source_hash) return previous;
    const datasets = await publishDatasets(store, catalog.datasets, texts, previous);
    const [source_version, models, contracts_key, files_key] = await Promise.all([
      saveVersion(store, { agents: catalog.agents }),
      publishModels(store, catalog.models, previous),
      store.bucket.putDocument("contracts", catalog.contracts),
      files && store.bucket.putDocument("files", files),
    ]);
    // A version that someone activated holds until the folder's agents next change.
    const active_version = previous?.source_version === source_version ? previous.active_version : source_version;
    return { source_hash, ...datasets, ...models, contracts_key, files_key, source_version, active_version };
  });

  const earlier = new Map(before?.datasets.map(({ name, key }) => [name, key]));
  const details = {
    source_version: after.source_version,
    active_version: after.active_version,
    changed_datasets: after.datasets.filter(({ name, key }) => earlier.get(name) !== key).map(({ name }) => name),
    removed_datasets: [...earlier.keys()].filter((name) => !after.datasets.some((entry) => entry.name === name)),
  };
  if (isChanged) await recordAudit(store, { action: "config.published", caller, details });
  return { changed: isChanged, ...details };
}
