import { type CurrentDataset, loadEntry } from "../catalog/lookup.ts";
import { unique } from "../collections.ts";
import type { Dataset } from "../datasets/dataset.ts";
import { assertSameDatasets, requireEntry } from "../datasets/names.ts";
import { BadInputError } from "../errors.ts";
import { findCase } from "../pipelines/index.ts";
import type { PublishedCatalog } from "../store/catalog.ts";
import type { Store } from "../store/store.ts";
import type { LaunchRequest } from "./launch-request.ts";

export interface Selection extends CurrentDataset {
  /** How many times each case is to run, in the order asked for. Cases with no fixture are among them. */
  replicates: Map<string, number>;
}

function listedIds(dataset: Dataset): string[] {
  const missing = dataset.kind === "extraction" ? dataset.missing_fixtures : [];
  return [...dataset.cases, ...missing].map(({ id }) => id);
}

/** Each dataset takes the named cases that it lists. A case that none lists goes to the first, as having no fixture. */
export async function selectCases(
  store: Store,
  catalog: PublishedCatalog,
  request: LaunchRequest,
): Promise<Selection[]> {
  assertSameDatasets(catalog, request.dataset_hashes ?? {});
  const entries = unique(request.datasets?.map((name) => requireEntry(catalog, name)) ?? catalog.datasets);
  const datasets = await Promise.all(entries.map((entry) => loadEntry(store, entry)));
  const wanted = request.cases?.map((id) => id.trim());
  const isKnown = (id: string): boolean => datasets.some(({ dataset }) => findCase(dataset, id));

  const selections = datasets.map((current, index) => {
    const ids = wanted?.filter((id) => findCase(current.dataset, id) || (index === 0 && !isKnown(id)));
    const replicates = new Map<string, number>();
    for (const id of ids ?? listedIds(current.dataset))
      replicates.set(id, (replicates.get(id) ?? 0) + request.replicates);
    return { ...current, replicates };
  });
  const chosen = selections.filter(({ replicates }) => replicates.size > 0);
  if (chosen.length === 0) throw new BadInputError("There are no cases to run; add one with `plumbline dataset add`");
  return chosen;
}
