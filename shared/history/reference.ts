import { z } from "zod";
import { requireEntry } from "../datasets/names.ts";
import { BadInputError, NotFoundError } from "../errors.ts";
import { poolsOfExperiment } from "../experiments/pool.ts";
import type { Run } from "../runs/run.ts";
import { getCatalog } from "../store/catalog.ts";
import { findRun, listRuns } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { getVersion } from "../store/versions.ts";

const FORMS = "a run id, v12, v12a (its first replicate), an experiment name or baseline";

export const ReferenceText = z
  .string(`give ${FORMS}`)
  .trim()
  .min(1, `give ${FORMS}`)
  .max(220)
  .describe(`One of: ${FORMS}. To say which, write run:12, version:12 or experiment:NAME.`);

/** `label` is what a report calls it. */
export type Reference = { label: string } & (
  | { kind: "baseline" }
  | { kind: "run"; run: Run }
  | { kind: "version"; version: number; replicate: number | null }
  | { kind: "experiment"; name: string }
);

type Finder = (store: Store, text: string) => Promise<Reference | null>;

const asRun: Finder = async (store, text) => {
  const run = /^\d{1,12}$/.test(text) ? await findRun(store, Number(text)) : null;
  return run && { kind: "run", run, label: `run ${run.id}` };
};

const asVersion: Finder = async (store, text) => {
  const [, digits, letter = ""] = /^v?(\d{1,12})([a-z])?$/.exec(text.toLowerCase()) ?? [];
  if (!digits) return null;
  try {
    const { version } = await getVersion(store, Number(digits));
    const replicate = letter ? letter.charCodeAt(0) - "a".charCodeAt(0) + 1 : null;
    return { kind: "version", version, replicate, label: `v${version}${letter}` };
  } catch (error) {
    if (error instanceof NotFoundError) return null;
    throw error;
  }
};

const asExperiment: Finder = async (store, name) => {
  const [run] = await listRuns(store, { experiment: name }, { limit: 1 });
  return run ? { kind: "experiment", name, label: `experiment ${name}` } : null;
};

const FINDERS = { run: asRun, version: asVersion, experiment: asExperiment };

/**
 * Runs and versions are both counted from 1, so `bareNumber` says which a plain `12` is; the other is tried only when
 * there is no such one. An experiment whose name also reads as a run or version is never guessed at.
 */
export async function resolveReference(
  store: Store,
  text: string,
  bareNumber: "run" | "version" = "run",
): Promise<Reference> {
  if (text === "baseline") return { kind: "baseline", label: text };
  for (const [kind, find] of Object.entries(FINDERS)) {
    if (!text.startsWith(`${kind}:`)) continue;
    const name = text.slice(kind.length + 1);
    const found = await find(store, name);
    if (!found) throw new NotFoundError(`There is no ${kind} "${name}"`);
    return found;
  }

  const [run, version, experiment] = await Promise.all(Object.values(FINDERS).map((find) => find(store, text)));
  const numbered = bareNumber === "run" ? (run ?? version) : (version ?? run);
  if (numbered && experiment) {
    throw new BadInputError(
      `"${text}" is both an experiment and a ${numbered.kind}; write experiment:${text} or ${numbered.kind}:${text}`,
    );
  }
  const found = numbered ?? experiment;
  if (!found) throw new NotFoundError(`Nothing is called "${text}"; give ${FORMS}`);
  return found;
}

/** A version names its latest run of each dataset, and an experiment the runs that it pools. The baseline has none. */
export async function runsOfReference(store: Store, reference: Reference, dataset?: string): Promise<Run[]> {
  if (reference.kind === "baseline") return [];
  if (reference.kind === "experiment") {
    return (await poolsOfExperiment(store, reference.name, dataset)).flatMap(({ runs }) => runs);
  }
  const catalog = await getCatalog(store);
  const only = dataset === undefined ? undefined : requireEntry(catalog, dataset);
  if (reference.kind === "run") return only && only.name !== reference.run.dataset ? [] : [reference.run];
  const latest = (only ? [only] : catalog.datasets).map(({ name }) =>
    listRuns(store, { dataset: name, config_version: reference.version }, { limit: 1 }),
  );
  return (await Promise.all(latest)).flat();
}
