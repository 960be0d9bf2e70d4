import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { DatasetFiles } from "../config/catalog.ts";
import { AssistantCase, Dataset } from "../datasets/dataset.ts";
import { ConflictError, UnavailableError } from "../errors.ts";
import { ModelSettings } from "../models/settings.ts";
import type { Store } from "./store.ts";

export const DatasetEntry = z.object({
  name: z.string(),
  kind: z.enum(["extraction", "assistant"]),
  agent: z.string().nullable(),
  aliases: z.array(z.string()),
  cases: z.int(),
  /** Of the dataset as its config folder defines it. */
  source_hash: z.string(),
  /** Names the stored dataset by its content, so it changes with any label. */
  key: z.string(),
});
export type DatasetEntry = z.infer<typeof DatasetEntry>;

/** Points at everything that was last published. */
const PublishedCatalog = z.object({
  source_hash: z.string(),
  /** The store format of its datasets. A publication in a later format stores them again. */
  datasets_format: z.int().default(1),
  datasets: z.array(DatasetEntry),
  contracts_key: z.string(),
  /** The settings in force. They differ from the config folder's once someone edits a price. */
  models_key: z.string(),
  source_models_key: z.string(),
  /** Null when the datasets are the package's own. */
  files_key: z.string().nullable(),
  /** The cases added through the API, by dataset. They outlast a dataset that leaves the folder and comes back. */
  added_keys: z.record(z.string(), z.string()),
  /** The version that the config folder defines. The active one differs once someone activates another. */
  source_version: z.int(),
  active_version: z.int(),
});
export type PublishedCatalog = z.infer<typeof PublishedCatalog>;

const KEY = { pk: "CATALOG", sk: "-" };
const Lock = z.object({ revision: z.int(), held_until: z.number() });
const CHANGE_PATIENCE_MS = 20_000;
const HOLD_MS = 60_000;
const AddedCases = z.array(AssistantCase);
const Contracts = z.record(z.string(), z.string());

function requirePublished(catalog: PublishedCatalog | null): PublishedCatalog {
  if (!catalog) throw new ConflictError("No config has been published yet; run `plumbline config push`");
  return catalog;
}

export async function getCatalog({ table }: Store): Promise<PublishedCatalog> {
  const item = await table.get(KEY);
  return requirePublished(item && PublishedCatalog.parse(item));
}

interface CatalogChange {
  before: PublishedCatalog | null;
  after: PublishedCatalog;
  isChanged: boolean;
}

type Change<From> = (catalog: From) => Promise<PublishedCatalog>;

/** Calls `change` again whenever another writer came first, so that no edit is lost. */
async function write({ table }: Store, change: Change<PublishedCatalog | null>, holdMs = 0): Promise<CatalogChange> {
  const deadline = Date.now() + CHANGE_PATIENCE_MS;
  for (let tries = 1; Date.now() < deadline; tries++) {
    const item = await table.get(KEY);
    const { revision, held_until } = item ? Lock.parse(item) : { revision: 0, held_until: 0 };
    if (held_until <= Date.now()) {
      const before = item && PublishedCatalog.parse(item);
      const after = await change(before);
      const isChanged = !isDeepStrictEqual(before, after);
      if (!isChanged && holdMs === 0) return { before, after, isChanged };
      const fields = { ...after, revision: revision + 1, held_until: holdMs && Date.now() + holdMs };
      const written = await table.update(KEY, {
        set: Object.keys(fields).map((field) => `#${field} = :${field}`),
        condition: "attribute_not_exists(pk) OR #revision = :was_revision",
        values: { ...fields, was_revision: revision },
      });
      if (written) return { before, after, isChanged };
    }
    await sleep(Math.random() * Math.min(500, 10 * 2 ** tries));
  }
  throw new UnavailableError("The config is busy with other changes; nothing changed, so try again");
}

export function replaceCatalog(store: Store, change: Change<PublishedCatalog | null>): Promise<CatalogChange> {
  return write(store, change);
}

export function editCatalog(store: Store, change: Change<PublishedCatalog>): Promise<CatalogChange> {
  return write(store, (catalog) => change(requirePublished(catalog)));
}

/** Keeps the catalog as it is while `work` runs. A change that was under way starts again afterwards. */
export async function holdCatalog(store: Store, work: (catalog: PublishedCatalog) => Promise<void>): Promise<void> {
  const { after } = await write(store, async (catalog) => requirePublished(catalog), HOLD_MS);
  try {
    await work(after);
  } finally {
    await store.table.update(KEY, { set: ["held_until = :never"], values: { never: 0 } });
  }
}

export async function getAddedCases(
  { bucket }: Store,
  { added_keys }: Pick<PublishedCatalog, "added_keys">,
  dataset: string,
): Promise<AssistantCase[]> {
  const key = Object.hasOwn(added_keys, dataset) && added_keys[dataset];
  return key ? bucket.getDocument(key, AddedCases) : [];
}

export function getDatasetFiles({ bucket }: Store, key: string): Promise<DatasetFiles> {
  return bucket.getDocument(key, DatasetFiles);
}

export function getDataset({ bucket }: Store, key: string): Promise<Dataset> {
  return bucket.getDocument(key, Dataset);
}

export function getModelSettings({ bucket }: Store, key: string): Promise<ModelSettings> {
  return bucket.getDocument(key, ModelSettings);
}

export function getContracts({ bucket }: Store, key: string): Promise<Record<string, string>> {
  return bucket.getDocument(key, Contracts);
}

/** Everything that a catalog points at is immutable, so a stored copy fixes the config as it is now. */
export function saveCatalogSnapshot({ bucket }: Store, catalog: PublishedCatalog): Promise<string> {
  return bucket.putDocument("catalogs", catalog);
}

export function getCatalogSnapshot({ bucket }: Store, key: string): Promise<PublishedCatalog> {
  return bucket.getDocument(key, PublishedCatalog);
}
