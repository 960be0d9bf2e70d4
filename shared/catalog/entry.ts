import type { AssistantCase, Dataset } from "../datasets/dataset.ts";
import { namesOf } from "../datasets/names.ts";
import { contentHash } from "../hash.ts";
import type { DatasetEntry } from "../store/catalog.ts";
import type { Store } from "../store/store.ts";

/** Stores the config folder's dataset with the cases that were added to it through the API. */
export async function storeDataset(store: Store, source: Dataset, added: AssistantCase[]): Promise<DatasetEntry> {
  // A case with no check waits outside for as long as its dataset has no judge.
  const dataset =
    source.kind === "assistant"
      ? { ...source, cases: [...source.cases, ...added.filter(({ checks }) => source.judge || checks.length > 0)] }
      : source;
  return {
    ...namesOf(dataset),
    kind: dataset.kind,
    cases: dataset.cases.length,
    source_hash: contentHash(source),
    key: await store.bucket.putDocument("datasets", dataset),
  };
}
