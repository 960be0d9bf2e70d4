import { textHashesOf } from "../config/catalog.ts";
import { ConflictError } from "../errors.ts";
import { sum } from "../numbers.ts";
import { findCase } from "../pipelines/index.ts";
import { listUnfinishedRuns } from "../runs/remaining-work.ts";
import type { Services } from "../services.ts";
import { recordAudit } from "../store/audit.ts";
import { getAddedCases, getCatalog, getDataset, holdCatalog } from "../store/catalog.ts";
import { everyRun, getPrune, type Prune, PruneTargets, savePrune } from "../store/prunes.ts";
import { getSlots } from "../store/runs.ts";
import { type Store, takeIds } from "../store/store.ts";
import { deleteTexts } from "../store/texts.ts";
import { presentIds } from "./departed.ts";
import { pruneRun } from "./prune-run.ts";

/** Well inside a worker's time. The next message takes up the runs that are left. */
const SLICE_MS = 300_000;
const RETRY_MS = 2000;
const AUDITED_IDS = 100;

type CaseIds = Map<string, Set<string>>;

async function assertPrunable(services: Services, { dataset, case_ids }: PruneTargets[number]): Promise<void> {
  const wanted = new Set(case_ids);
  const [present] = wanted.intersection(await presentIds(services, await getCatalog(services), dataset));
  if (present) throw new ConflictError(`${present} is still in ${dataset}; remove it before you prune its history`);
  for (const run of await listUnfinishedRuns(services, dataset)) {
    if (!(await getSlots(services, run)).some(({ case_id }) => wanted.has(case_id))) continue;
    throw new ConflictError(`Run ${run.id} still has one of these cases; let it finish or cancel it, then prune`);
  }
}

/** Takes the very cases that were confirmed, so that one that left since is never deleted unseen. */
export async function requestPrune(services: Services, targets: PruneTargets, caller: string): Promise<Prune> {
  for (const target of targets) await assertPrunable(services, target);
  const [id, targets_key] = await Promise.all([
    takeIds(services, "prune"),
    services.bucket.putDocument("prunes", targets),
  ]);
  const prune: Prune = { id, state: "running", created_at: new Date().toISOString() };
  const details = {
    prune_id: id,
    datasets: targets.map(({ dataset }) => dataset),
    cases: sum(targets.map(({ case_ids }) => case_ids.length)),
    first_case_ids: targets.flatMap(({ case_ids }) => case_ids).slice(0, AUDITED_IDS),
  };
  await recordAudit(services, { action: "dataset.prune_requested", caller, details });
  await savePrune(services, { ...prune, targets_key });
  await services.queue.send({ kind: "prune", id: String(id) });
  return prune;
}

/** A case that has come back since the request keeps its history. */
async function stillDeparted(store: Store, targets: PruneTargets): Promise<CaseIds> {
  const catalog = await getCatalog(store);
  const departed: CaseIds = new Map();
  for (const [dataset, group] of Map.groupBy(targets, (target) => target.dataset)) {
    const ids = new Set(group.flatMap(({ case_ids }) => case_ids));
    departed.set(dataset, ids.difference(await presentIds(store, catalog, dataset)));
  }
  return departed;
}

/** Every text that the cases ever had, less those that another stored execution was run on. */
async function textsOnlyOf(store: Store, departed: CaseIds): Promise<Set<string>> {
  const [theirs, used] = [new Set<string>(), new Set<string>()];
  for await (const run of everyRun(store)) {
    const [dataset, slots] = await Promise.all([getDataset(store, run.dataset_key), getSlots(store, run)]);
    const addTexts = (hashes: Set<string>, ids: Iterable<string>): void => {
      for (const id of ids) {
        const entry = findCase(dataset, id);
        if (entry) hashes.add(entry.text_sha256);
      }
    };
    addTexts(theirs, departed.get(run.dataset) ?? []);
    addTexts(used, new Set(slots.map(({ case_id }) => case_id)));
  }
  return theirs.difference(used);
}

/** Under a hold, so that no push can come to rely on a text between the check and the deletion. */
function deleteUnpublished(store: Store, hashes: Set<string>): Promise<void> {
  return holdCatalog(store, async (catalog) => {
    const datasets = await Promise.all(catalog.datasets.map(({ key }) => getDataset(store, key)));
    const added = await Promise.all(Object.keys(catalog.added_keys).map((name) => getAddedCases(store, catalog, name)));
    await deleteTexts(store, hashes.difference(textHashesOf([...datasets, { cases: added.flat() }])));
  });
}

/** Every step can be repeated. */
export async function runPrune(services: Services, id: string): Promise<void> {
  const prune = await getPrune(services, Number(id));
  if (prune.state === "finished") return;
  const deadline = Date.now() + SLICE_MS;
  const departed = await stillDeparted(services, await services.bucket.getDocument(prune.targets_key, PruneTargets));
  for await (const run of everyRun(services)) {
    const caseIds = departed.get(run.dataset);
    if (!caseIds || (Date.now() < deadline && (await pruneRun(services, run, caseIds)))) continue;
    return services.queue.send({ kind: "prune", id }, Date.now() + RETRY_MS);
  }
  await deleteUnpublished(services, await textsOnlyOf(services, departed));
  await savePrune(services, { ...prune, state: "finished" });
}

export async function abandonPrune(services: Services, id: string): Promise<void> {
  const prune = await getPrune(services, Number(id));
  if (prune.state === "running") await savePrune(services, { ...prune, state: "failed" });
}
