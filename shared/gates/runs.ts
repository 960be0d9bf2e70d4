import type { CurrentDataset } from "../catalog/lookup.ts";
import { BadInputError } from "../errors.ts";
import { resultsOfRun } from "../history/run-results.ts";
import { loadContext } from "../runs/context.ts";
import { launch } from "../runs/launch.ts";
import type { Run } from "../runs/run.ts";
import { findAddressChange, findProviderChange } from "../runs/target-identity.ts";
import type { Result } from "../scoring/result.ts";
import type { Services } from "../services.ts";
import { getCatalog, getCatalogSnapshot, type PublishedCatalog } from "../store/catalog.ts";
import { getRun } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import type { Gate, GateLaunch } from "./gate.ts";

/** The runs launched so far for the sides named, or for all. */
export function runsOfGate(store: Store, { launches }: Gate, ...sides: GateLaunch["side"][]): Promise<Run[]> {
  const wanted = launches.filter(({ side }) => sides.length === 0 || sides.includes(side));
  return Promise.all(wanted.flatMap(({ run_ids }) => run_ids ?? []).map((id) => getRun(store, id)));
}

/** The catalog that the gate was launched with. */
export function getGateCatalog(store: Store, { catalog_key }: Gate): Promise<PublishedCatalog> {
  return catalog_key ? getCatalogSnapshot(store, catalog_key) : getCatalog(store);
}

/** The further replicates that the gate ran for one `side` of a dataset, scored against `current`. */
export async function listConfirmations(
  store: Store,
  gate: Gate,
  side: "baseline" | "candidate",
  current: CurrentDataset,
): Promise<Result[]> {
  const runs = (await runsOfGate(store, gate, side)).filter(({ dataset }) => dataset === current.dataset.name);
  return (await Promise.all(runs.map((run) => resultsOfRun(store, run, current)))).flat();
}

async function findRouteChange(services: Services, run: Run): Promise<string | null> {
  const { address_hash, providers_hash } = run.route;
  try {
    const [{ dataset, steps }, env] = await Promise.all([loadContext(services, run), services.environment()]);
    return findAddressChange(dataset, env, address_hash) ?? findProviderChange(steps, providers_hash);
  } catch (error) {
    if (error instanceof BadInputError) return error.message;
    throw error;
  }
}

async function launchGateRound(services: Services, gate: Gate, entry: GateLaunch, index: number): Promise<GateLaunch> {
  const isMain = entry.side === "main";
  const [mainRuns, catalog] = await Promise.all([runsOfGate(services, gate, "main"), getGateCatalog(services, gate)]);
  const parent = mainRuns.find(({ dataset }) => entry.request.datasets?.includes(dataset));
  // After a restart a variable may name another agent, whose answers would clear this one's regressions.
  const change = parent && (await findRouteChange(services, parent));
  if (change) return { ...entry, run_ids: [], refusal: change };
  try {
    const runs = await launch(
      services,
      { ...entry.request, idempotency_key: `gate ${gate.id} ${index}` },
      {
        caller: gate.caller,
        initiatedBy: gate.initiated_by,
        skipMissing: gate.skip_missing,
        purpose: isMain ? "main" : "confirmation",
        catalog,
        parentRunId: parent?.id,
        costCap: parent?.cost_cap,
        onFinish: { kind: "gate", id: gate.id },
      },
    );
    return { ...entry, run_ids: runs.map(({ id }) => id) };
  } catch (error) {
    // The gate can decide without further replicates, as when this server has no key for the baseline's provider.
    if (isMain || !(error instanceof BadInputError)) throw error;
    return { ...entry, run_ids: [], refusal: error.message };
  }
}

/** Launches what the gate has written down and not yet launched; null when there is nothing. It is safe to repeat. */
export async function launchPending(services: Services, gate: Gate): Promise<Gate | null> {
  if (gate.launches.every(({ run_ids }) => run_ids)) return null;
  const launches = gate.launches.map((entry, index) =>
    entry.run_ids ? entry : launchGateRound(services, gate, entry, index),
  );
  return { ...gate, launches: await Promise.all(launches) };
}
