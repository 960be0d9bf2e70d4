import { z } from "zod";
import { type Baseline, DatasetBaseline, StoredBaseline } from "../baselines/baseline.ts";
import type { Store } from "./store.ts";

const ImportedBaseline = z.object({
  parts: StoredBaseline,
  /** Of the local file as last seen; null when there was none. An import over HTTP holds until that changes. */
  file_hash: z.string().nullable().default(null),
  /** Why that file could not be imported. Whatever needs a baseline then refuses, and never uses an older one. */
  fault: z.string().nullable(),
});
export type ImportedBaseline = z.infer<typeof ImportedBaseline>;

const KEY = { pk: "BASELINE", sk: "-" };

export function storeBaseline({ bucket }: Store, { datasets }: Baseline): Promise<StoredBaseline> {
  return Promise.all(
    Object.entries(datasets).map(async ([dataset, part]) => ({
      dataset,
      key: await bucket.putDocument("baselines", part),
    })),
  );
}

export async function findDatasetBaseline(
  { bucket }: Store,
  parts: StoredBaseline,
  dataset: string,
): Promise<DatasetBaseline | null> {
  const part = parts.find((each) => each.dataset === dataset);
  return part ? bucket.getDocument(part.key, DatasetBaseline) : null;
}

export async function getImportedBaseline({ table }: Store): Promise<ImportedBaseline> {
  return ImportedBaseline.parse((await table.get(KEY)) ?? { parts: [], fault: null });
}

export function saveImportedBaseline({ table }: Store, imported: ImportedBaseline): Promise<void> {
  return table.put({ ...KEY, ...imported });
}
