import { z } from "zod";
import { expiresInDays, type Store } from "./store.ts";
import type { Key } from "./table.ts";

/** A throttled run's latest call, and the earliest time for its next one, in epoch milliseconds. */
const ThrottleState = z.object({ execution_id: z.int(), epoch: z.int(), next_call_at: z.number() });
export type ThrottleState = z.infer<typeof ThrottleState>;

const RETENTION_DAYS = 1;

function buildThrottleKey(runId: number): Key {
  return { pk: `THROTTLE#${runId}`, sk: "-" };
}

export async function findThrottleState({ table }: Store, runId: number): Promise<ThrottleState | null> {
  return ThrottleState.nullable().parse(await table.get(buildThrottleKey(runId)));
}

/** False when another worker has changed the state since `before` was read. */
export async function replaceThrottleState(
  { table }: Store,
  runId: number,
  before: ThrottleState | null,
  after: ThrottleState,
): Promise<boolean> {
  const item = await table.update(buildThrottleKey(runId), {
    set: [
      "execution_id = :execution_id",
      "#epoch = :epoch",
      "next_call_at = :next_call_at",
      "expires_at = :expires_at",
    ],
    condition: before ? "next_call_at = :expected" : "attribute_not_exists(pk)",
    values: { ...after, expires_at: expiresInDays(RETENTION_DAYS), expected: before?.next_call_at },
  });
  return item !== null;
}
