import { isDeepStrictEqual } from "node:util";
import pMap from "p-map";
import { type CurrentDataset, loadEntry } from "../catalog/lookup.ts";
import { unique } from "../collections.ts";
import type { ConfigContent } from "../config/agent.ts";
import { requireEntry } from "../datasets/names.ts";
import { NotFoundError } from "../errors.ts";
import { getRunConfig } from "../history/dataset-config.ts";
import { resultsOfRun } from "../history/run-results.ts";
import type { Run } from "../runs/run.ts";
import { groupByCase } from "../scoring/coverage.ts";
import type { Result } from "../scoring/result.ts";
import { getCatalog } from "../store/catalog.ts";
import { eachRun } from "../store/runs.ts";
import type { Store } from "../store/store.ts";

/** An experiment's runs of one dataset. Only those with the latest run's config are replicates of each other. */
export interface Pool {
  current: CurrentDataset;
  config: ConfigContent;
  latest: Run;
  /** Oldest first, and ending with `latest`. */
  runs: Run[];
  leftOut: Run[];
}

const READS_AT_ONCE = 8;

/** One model name at two addresses may be two models. Format 1 recorded no address. */
function hasOtherProviderAddress({ route }: Run, { route: { providers_hash } }: Run): boolean {
  return Boolean(route.providers_hash && providers_hash && route.providers_hash !== providers_hash);
}

async function poolOf(store: Store, current: CurrentDataset, latest: Run, all: Run[]): Promise<Pool> {
  const config = await getRunConfig(store, latest);
  const runs: Run[] = [];
  for (const group of Map.groupBy(all, (run) => `${run.config_version} ${run.dataset_key}`).values()) {
    if (isDeepStrictEqual(await getRunConfig(store, group[0] as Run), config)) runs.push(...group);
  }
  const pooled = new Set(runs.filter((run) => !hasOtherProviderAddress(run, latest)));
  return {
    current,
    config,
    latest,
    runs: all.filter((run) => pooled.has(run)),
    leftOut: all.filter((run) => !pooled.has(run)),
  };
}

/** One for each dataset that the experiment ran and the config still has, or for the one named. */
export async function poolsOfExperiment(store: Store, experiment: string, dataset?: string): Promise<Pool[]> {
  const [catalog, runs] = await Promise.all([getCatalog(store), Array.fromAsync(eachRun(store, { experiment }))]);
  if (runs.length === 0) {
    throw new NotFoundError(`There is no experiment "${experiment}"; \`plumbline experiments\` lists them`);
  }
  const byDataset = Map.groupBy(runs.toReversed(), (run) => run.dataset);
  const entries = dataset === undefined ? catalog.datasets : [requireEntry(catalog, dataset)];
  const pools = entries.map(async (entry) => {
    const own = byDataset.get(entry.name) ?? [];
    const latest = own.at(-1);
    return latest ? [await poolOf(store, await loadEntry(store, entry), latest, own)] : [];
  });
  return (await Promise.all(pools)).flat();
}

/** Each case's replicates are numbered on from run to run. */
export async function resultsOfPool(store: Store, { current, runs }: Pool): Promise<Result[]> {
  const results = await pMap(runs, (run) => resultsOfRun(store, run, current), { concurrency: READS_AT_ONCE });
  return [...groupByCase(results.flat()).values()].flatMap((replicates) =>
    replicates.map((result, index) => ({ ...result, replicate: index + 1 })),
  );
}

export function describeLeftOut({ latest, leftOut }: Pool): string[] {
  if (leftOut.length === 0) return [];
  function labelRun(run: Run): string {
    const isMoved = run.config_version === latest.config_version && hasOtherProviderAddress(run, latest);
    return `v${run.config_version}${isMoved ? " at another provider address" : ""}`;
  }
  const versions = unique(leftOut.map(labelRun)).join(", ");
  return [
    `${latest.dataset}: the experiment mixes configs. Its latest, v${latest.config_version}, counts; ` +
      `its runs under ${versions} are left out.`,
  ];
}
