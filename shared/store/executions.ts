import { z } from "zod";
import { NotFoundError } from "../errors.ts";
import { Execution, unstartedExecution } from "../runs/execution.ts";
import type { Run } from "../runs/run.ts";
import { ExecutionStatus } from "../scoring/result.ts";
import { getSlots } from "./runs.ts";
import type { Store } from "./store.ts";
import { type Item, type Key, sortKey } from "./table.ts";

/** What conditions test is in attributes. The rest is one JSON text, or an object in S3 when that is large. */
const ExecutionRow = z.object({
  status: ExecutionStatus,
  held_until: z.number(),
  leases: z.int(),
  body: z.string().optional(),
  body_key: z.string().optional(),
});

const MAX_INLINE_BYTES = 64_000;
/** Workers' clocks differ a little, and a timer may fire a moment early. */
const CLOCK_SLACK_MS = 250;

function partitionOf(runId: number): string {
  return `EXECUTIONS#${runId}`;
}

export function executionKey(runId: number, executionId: number): Key {
  return { pk: partitionOf(runId), sk: sortKey(executionId) };
}

async function read(store: Store, run: Run, executionId: number, item?: Item | null): Promise<Execution> {
  const { body, body_key, ...lease } = item ? ExecutionRow.parse(item) : { body: undefined, body_key: undefined };
  if (body) return { ...Execution.parse(JSON.parse(body)), ...lease };
  if (body_key) return { ...(await store.bucket.getDocument(body_key, Execution)), ...lease };
  const slot = (await getSlots(store, run))[executionId - run.first_execution_id];
  if (!slot) throw new NotFoundError(`Run ${run.id} has no execution ${executionId}`);
  return { ...unstartedExecution(run, executionId, slot), ...lease };
}

export async function getExecution(store: Store, run: Run, executionId: number): Promise<Execution> {
  return read(store, run, executionId, await store.table.get(executionKey(run.id, executionId)));
}

const PAGE_EXECUTIONS = 500;

/**
 * The run's executions in order, started or not, with only a page of outputs in memory at a time. `range` narrows them
 * to the ids from `from` up to but excluding `to`.
 */
export async function* eachExecution(
  store: Store,
  run: Run,
  range = { from: 0, to: Infinity },
): AsyncGenerator<Execution> {
  const end = Math.min(range.to, run.first_execution_id + run.total);
  for (let id = Math.max(range.from, run.first_execution_id); id < end;) {
    const limit = Math.min(PAGE_EXECUTIONS, end - id);
    const items = await store.table.query(partitionOf(run.id), { after: sortKey(id - 1), limit });
    const byId = new Map(items.map((item) => [Number(item.sk), item]));
    const pageEnd = items.length < limit ? end : Math.min(end, Number(items.at(-1)?.sk) + 1);
    for (; id < pageEnd; id++) yield await read(store, run, id, byId.get(id));
  }
}

/** Null when the execution has ended, is leased, or is waiting to retry. */
export async function leaseExecution(store: Store, run: Run, id: number, until: number): Promise<Execution | null> {
  const item = await store.table.update(executionKey(run.id, id), {
    set: ["#status = :running", "held_until = :until"],
    add: ["leases :one"],
    condition: "attribute_not_exists(pk) OR held_until <= :now AND #status IN (:pending, :running)",
    values: { running: "running", pending: "pending", until, one: 1, now: Date.now() + CLOCK_SLACK_MS },
  });
  return item && read(store, run, id, item);
}

export async function renewLease({ table }: Store, leased: Execution, until: number): Promise<void> {
  await table.update(executionKey(leased.run_id, leased.execution_id), {
    set: ["held_until = :until"],
    condition: "leases = :leases AND #status = :running",
    values: { until, leases: leased.leases, running: "running" },
  });
}

/** False when someone else has leased or changed the execution since `before` was read. */
export async function replaceExecution(store: Store, before: Execution, after: Execution): Promise<boolean> {
  const leases = Math.max(before.leases, 1);
  const saved = { ...after, saved_lease: leases };
  const json = JSON.stringify(saved);
  const isInline = Buffer.byteLength(json) <= MAX_INLINE_BYTES;
  const [kept, dropped] = isInline ? ["#body", "#body_key"] : ["#body_key", "#body"];
  const item = await store.table.update(executionKey(before.run_id, before.execution_id), {
    set: ["#status = :status", "held_until = :until", "leases = :leases", `${kept} = :body`],
    remove: [dropped],
    condition: before.leases === 0 ? "attribute_not_exists(pk)" : "leases = :was_leases AND #status = :was_status",
    values: {
      status: after.status,
      until: after.held_until,
      leases,
      body: isInline ? json : await store.bucket.putDocument("executions", saved),
      was_leases: before.leases,
      was_status: before.status,
    },
  });
  return item !== null;
}
