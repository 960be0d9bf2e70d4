import { join } from "node:path";
import type { Dataset } from "../datasets/dataset.ts";
import { type DatasetNames, findEntry } from "../datasets/names.ts";
import { datasetRoot, filesIn } from "./folder.ts";
import { loadExtractors } from "./load.ts";
import { faultAt } from "./source.ts";

/** A dataset that cases can be added to. */
export interface DatasetKind extends DatasetNames {
  kind: Dataset["kind"];
}

/** Reads no dataset file, so that a folder whose datasets are out of step can still be mended. */
export function datasetKinds(directory: string): DatasetKind[] {
  const extractors = [...loadExtractors(directory).extractors];
  const assistants = [...filesIn(join(datasetRoot(directory), "datasets"), ".yaml").keys()];
  return [
    ...extractors.map(([name, { agent, aliases }]): DatasetKind => ({ kind: "extraction", name, agent, aliases })),
    ...assistants.map((name): DatasetKind => ({ kind: "assistant", name, agent: null, aliases: [] })),
  ];
}

export function requireKind(datasets: DatasetKind[], wanted: string, place: string): DatasetKind {
  const found = findEntry({ datasets }, wanted);
  if (found) return found;
  const known = datasets.map(({ name }) => name).join(", ");
  throw faultAt(
    place,
    `unknown dataset "${wanted}"; use one of ${known}, or create datasets/${wanted}.yaml with its target`,
  );
}
