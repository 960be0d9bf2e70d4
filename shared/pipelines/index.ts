import { memoize } from "../collections.ts";
import type { Case, Dataset } from "../datasets/dataset.ts";
import { contentHash } from "../hash.ts";
import { assistantPipeline } from "./assistant.ts";
import { extractionPipeline } from "./extraction.ts";
import type { Pipeline } from "./pipeline.ts";

export function pipelineOf(dataset: Dataset): Pipeline {
  return dataset.kind === "extraction" ? extractionPipeline : assistantPipeline;
}

export interface Fingerprints {
  input_hash: string;
  labels_hash: string;
}

const casesById = memoize((dataset: Dataset) => new Map<string, Case>(dataset.cases.map((entry) => [entry.id, entry])));
const knownFingerprints = memoize((_dataset: Dataset) => new Map<string, Fingerprints>());

export function findCase(dataset: Dataset, id: string): Case | undefined {
  return casesById(dataset).get(id);
}

/** Tell whether a stored result still stands, must be scored again, or is stale. */
export function fingerprintsOf(dataset: Dataset, entry: Case): Fingerprints {
  const pipeline = pipelineOf(dataset);
  return knownFingerprints(dataset).getOrInsertComputed(entry.id, () => ({
    input_hash: contentHash(pipeline.input(dataset, entry)).slice(0, 16),
    labels_hash: contentHash(pipeline.labels(dataset, entry)).slice(0, 16),
  }));
}

/** The `input_hash` that format 1 gave an article, which left out its title. */
export function hashFormat1Input({ text_sha256 }: Case): string {
  return contentHash({ text_sha256 }).slice(0, 16);
}
