import type { Dataset } from "../datasets/dataset.ts";
import { requireEntry } from "../datasets/names.ts";
import { sha256 } from "../hash.ts";
import { type DatasetEntry, getCatalog, getDataset } from "../store/catalog.ts";
import type { Store } from "../store/store.ts";

/** A dataset with today's labels. `key` changes whenever they do. */
export interface CurrentDataset {
  key: string;
  dataset: Dataset;
}

export async function loadEntry(store: Store, { key }: Pick<DatasetEntry, "key">): Promise<CurrentDataset> {
  return { key, dataset: await getDataset(store, key) };
}

export async function getCurrentDataset(store: Store, name: string): Promise<CurrentDataset> {
  return loadEntry(store, requireEntry(await getCatalog(store), name));
}

/** Falls back on the dataset of the run's own day once the dataset has left the config. */
export async function datasetOfRun(
  store: Store,
  run: { dataset: string; dataset_key: string },
): Promise<CurrentDataset> {
  const entry = (await getCatalog(store)).datasets.find(({ name }) => name === run.dataset);
  return loadEntry(store, entry ?? { key: run.dataset_key });
}

/** An integer for clients that want one. It comes from the URL, so it is the same in every store. */
export function articleIdOf(caseId: string): number {
  return Number.parseInt(sha256(caseId).slice(0, 11), 16);
}
