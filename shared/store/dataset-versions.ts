import { z } from "zod";
import type { Run } from "../runs/run.ts";
import type { Store } from "./store.ts";
import { type Key, sortKey } from "./table.ts";

/** A config version that a dataset was run under, with its figures as last worked out. */
const DatasetVersion = z.object({
  config_version: z.int(),
  provider: z.string(),
  model: z.string(),
  /** Raised whenever one of its runs starts, resumes or ends. */
  revision: z.int(),
  figures: z.object({ stamp: z.string(), json: z.string() }).optional(),
});
export type DatasetVersion = z.infer<typeof DatasetVersion>;

const VersionModels = z.object({ versions: z.set(z.string()) });
/** Every commit of an HTTP target is a version, so the list of them would outgrow one item. */
const VERSIONS_PER_ITEM = 500;

function modelsPartition(dataset: string): string {
  return `DATASET_MODELS#${dataset}`;
}

function versionKey(dataset: string, version: number): Key {
  return { pk: `DATASET_VERSIONS#${dataset}`, sk: sortKey(version) };
}

export async function touchDatasetVersion({ table }: Store, run: Run): Promise<void> {
  if (run.purpose !== "main") return;
  const key = versionKey(run.dataset, run.config_version);
  await table.update(key, {
    set: ["#config_version = :version", "#provider = :provider", "#model = :model"],
    add: ["#revision :one", ...(run.epoch > 0 ? ["resumed_run_ids :resumed"] : [])],
    values: {
      version: run.config_version,
      provider: run.provider,
      model: run.model,
      one: 1,
      resumed: new Set([run.id]),
    },
  });
  // A narrow copy, so that counting and filtering versions never reads their figures.
  await table.update(
    { pk: modelsPartition(run.dataset), sk: sortKey(Math.floor(run.config_version / VERSIONS_PER_ITEM)) },
    { add: [`#versions :entry`], values: { entry: new Set([`${run.config_version} ${run.model}`]) } },
  );
}

/** Every version that the dataset was run under, newest first. */
export async function listVersionModels(
  { table }: Store,
  dataset: string,
): Promise<{ version: number; model: string }[]> {
  return (await table.query(modelsPartition(dataset)))
    .flatMap((item) => [...VersionModels.parse(item).versions])
    .map((entry) => ({ version: Number.parseInt(entry, 10), model: entry.slice(entry.indexOf(" ") + 1) }))
    .sort((a, b) => b.version - a.version);
}

export async function getDatasetVersion({ table }: Store, dataset: string, version: number): Promise<DatasetVersion> {
  return DatasetVersion.parse(await table.get(versionKey(dataset, version)));
}

export async function saveFigures(
  { table }: Store,
  dataset: string,
  version: number,
  figures: DatasetVersion["figures"],
): Promise<void> {
  await table.update(versionKey(dataset, version), { set: ["#figures = :figures"], values: { figures } });
}

const ResumedRuns = z.object({ resumed_run_ids: z.set(z.int()).optional() }).nullable();

/** A resumed run may hold later results than the runs that were launched after it. */
export async function listResumedRunIds({ table }: Store, dataset: string, version: number): Promise<number[]> {
  return [...(ResumedRuns.parse(await table.get(versionKey(dataset, version)))?.resumed_run_ids ?? [])];
}
