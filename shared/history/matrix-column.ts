import { z } from "zod";
import type { CurrentDataset } from "../catalog/lookup.ts";
import { fingerprintsOf } from "../pipelines/index.ts";
import { getDatasetVersion } from "../store/dataset-versions.ts";
import { findColumnKey, saveColumnKey } from "../store/matrix-columns.ts";
import type { Store } from "../store/store.ts";
import { Cell, type Cells, cellsOf } from "./matrix-cell.ts";
import { resultsOfVersion } from "./version-results.ts";

const StoredCells = z.array(z.tuple([z.string(), Cell])).transform((cells): Cells => new Map(cells));

/** The key changes with any case or label, and every case's fingerprints change with the scorer. */
function scoringStamp({ key, dataset }: CurrentDataset): string {
  const [anyCase] = dataset.cases;
  return JSON.stringify([key, anyCase && fingerprintsOf(dataset, anyCase)]);
}

/** Stored once the version's runs have finished, since their summaries are many times its size. */
export async function cellsOfVersion(store: Store, current: CurrentDataset, version: number): Promise<Cells> {
  const { name } = current.dataset;
  const { revision } = await getDatasetVersion(store, name, version);
  const column = { dataset: name, version, stamp: `${revision} ${scoringStamp(current)}` };
  const key = await findColumnKey(store, column);
  if (key) return store.bucket.getDocument(key, StoredCells);

  const { results, runs } = await resultsOfVersion(store, current, version);
  const cells = cellsOf(results);
  if (runs.every(({ state }) => state === "finished")) {
    await saveColumnKey(store, column, await store.bucket.putDocument("columns", [...cells]));
  }
  return cells;
}
