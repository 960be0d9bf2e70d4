import { z } from "zod";
import { NotFoundError } from "../errors.ts";
import { Run, Slot } from "../runs/run.ts";
import type { Failure } from "../scoring/failure.ts";
import type { Store } from "./store.ts";
import { type Change, type Key, sortKey } from "./table.ts";

const Slots = z.array(Slot);
const RunPointer = z.object({ run_id: z.int() });

/** The lists that a run appears in. */
export type RunIndex = { dataset: string; config_version?: number } | { experiment: string } | "all";

function runKey(id: number): Key {
  return { pk: `RUN#${id}`, sk: "-" };
}

function indexKey(index: RunIndex): string {
  if (index === "all") return "RUNS";
  if ("experiment" in index) return `EXPERIMENT_RUNS#${index.experiment}`;
  return `DATASET_RUNS#${index.dataset}#${index.config_version ?? "all"}`;
}

/** Leaves a run that is already there as it is. */
export async function createRun({ table }: Store, run: Run): Promise<Run> {
  return Run.parse(await table.putIfAbsent({ ...runKey(run.id), ...run }));
}

export async function indexRun({ table }: Store, run: Run): Promise<void> {
  const { id, dataset, config_version, experiment } = run;
  const indexes: RunIndex[] = run.purpose === "main" ? ["all", { dataset }, { dataset, config_version }] : [];
  const isInExperiment = run.purpose === "main" && experiment !== null;
  const isResumed = run.epoch > 0;
  if (isInExperiment) indexes.push({ experiment });
  await table.putAll([
    { pk: "EXECUTION_RANGES", sk: sortKey(run.first_execution_id), run_id: id },
    ...indexes.map((index) => ({ pk: indexKey(index), sk: sortKey(id), run_id: id })),
    ...(isInExperiment && !isResumed ? [{ pk: "EXPERIMENTS", sk: experiment, last_run_at: run.created_at }] : []),
  ]);
}

export async function findRun({ table }: Store, id: number): Promise<Run | null> {
  const item = await table.get(runKey(id));
  return item && Run.parse(item);
}

export async function getRun(store: Store, id: number): Promise<Run> {
  const run = await findRun(store, id);
  if (!run) throw new NotFoundError(`There is no run ${id}`);
  return run;
}

export async function getRunOfExecution(store: Store, executionId: number): Promise<Run> {
  const range = { after: sortKey(executionId + 1), limit: 1, descending: true };
  const [item] = await store.table.query("EXECUTION_RANGES", range);
  const run = item && (await getRun(store, RunPointer.parse(item).run_id));
  if (!run || executionId >= run.first_execution_id + run.total) {
    throw new NotFoundError(`There is no execution ${executionId}`);
  }
  return run;
}

/** Newest first. */
export async function listRuns(
  store: Store,
  index: RunIndex,
  page: { before?: number; limit: number },
): Promise<Run[]> {
  const after = page.before === undefined ? undefined : sortKey(page.before);
  const items = await store.table.query(indexKey(index), { after, limit: page.limit, descending: true });
  return Promise.all(items.map((item) => getRun(store, RunPointer.parse(item).run_id)));
}

/** Newest first, read a few at a time, for callers that stop when they have enough. */
export async function* eachRun(store: Store, index: RunIndex, before?: number): AsyncGenerator<Run> {
  let cursor = before;
  for (let limit = 2; ; limit = Math.min(limit * 4, 50)) {
    const runs = await listRuns(store, index, { before: cursor, limit });
    yield* runs;
    if (runs.length < limit) return;
    cursor = runs.at(-1)?.id;
  }
}

export function getSlots({ bucket }: Store, run: Run): Promise<Slot[]> {
  return bucket.getDocument(run.slots_key, Slots);
}

async function changeRun({ table }: Store, id: number, change: Change): Promise<Run | null> {
  const item = await table.update(runKey(id), change);
  return item && Run.parse(item);
}

/** Sets fields, provided that the fields in `expected` still have those values; null when they do not. */
export function updateRun(store: Store, id: number, fields: Partial<Run>, expected: Partial<Run>): Promise<Run | null> {
  const wanted = Object.entries(expected);
  return changeRun(store, id, {
    set: Object.keys(fields).map((field) => `#${field} = :${field}`),
    condition: ["attribute_exists(pk)", ...wanted.map(([field]) => `#${field} = :was_${field}`)].join(" AND "),
    values: { ...fields, ...Object.fromEntries(wanted.map(([field, value]) => [`was_${field}`, value])) },
  });
}

/** The first reason to halt is the one that stays. */
export function markHalted(store: Store, id: number, halt: Failure): Promise<Run | null> {
  return changeRun(store, id, {
    set: ["#halt = :halt"],
    condition: "attribute_type(#halt, :nothing) AND #state <> :finished",
    values: { halt, nothing: "NULL", finished: "finished" },
  });
}

export async function addProgress(store: Store, id: number, ended: number, giveUps: number): Promise<Run> {
  const streak = giveUps === ended ? "#give_ups + :giveUps" : ":zero";
  const run = await changeRun(store, id, {
    set: [`#give_ups = ${streak}`],
    remove: ["#retrying"],
    add: ["#progress :ended"],
    values: { ended, giveUps, zero: 0 },
  });
  return Run.parse(run);
}
