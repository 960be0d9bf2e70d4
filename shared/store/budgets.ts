import { randomUUID } from "node:crypto";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { z } from "zod";
import { BudgetState, Demand, newBudget, PacingRules } from "../pacing/budget.ts";
import { PacingEvent } from "../queue/jobs.ts";
import type { Store } from "./store.ts";
import type { Item, Key } from "./table.ts";

/** One run's calls that are waiting on a budget: retries and judge calls first, then the rest of its work. */
const Lane = z.object({
  run_id: z.int(),
  asked: z.array(Demand),
  work: z.object({ key: z.string(), next: z.int() }).nullable(),
});
export type Lane = z.infer<typeof Lane>;

const Budget = z.object({
  state: BudgetState,
  rules: PacingRules.nullable(),
  /** In the order of their next turn. */
  lanes: z.array(Lane),
  timer_at: z.number().nullable(),
});
export type Budget = z.infer<typeof Budget>;

/** Every write is charged for the whole item, which every call writes, so its parts are compressed. */
const BudgetRow = z.object({
  packed: z.instanceof(Uint8Array).optional(),
  inbox: z.set(z.instanceof(Uint8Array)).optional(),
  lock_token: z.string().optional(),
  lock_until: z.number().optional(),
});

/** One member of the inbox. Its id keeps it apart from an equal post that is being handled, and is about to go. */
const Post = z.object({ id: z.string(), events: z.array(PacingEvent) });

/** The right to change one budget, with the events that were waiting when it was taken. */
export interface BudgetLock {
  name: string;
  token: string;
  budget: Budget;
  events: PacingEvent[];
  inbox: Set<Uint8Array> | undefined;
}

const LOCK_MS = 15_000;
const POST_ID_CHARACTERS = 8;
/** A post is too short to compress without the words that posts share. They are part of the stored format. */
const PACKING = {
  level: 1,
  dictionary: Buffer.from(
    '"type":"ask","run_id":,"rules":{"limits":{},"timeout_ms":300000},"demand":{"id":,"input_tokens":,' +
      '"max_output_tokens":{"id":"","events":[{"type":"settle","settlement":{"id":,"outcome":"ok","sent_at":' +
      ',"replied_at":,"usage":{"input_tokens":,"output_tokens":,"cache_read_tokens":0,"cache_write_tokens":0,' +
      '"reasoning_tokens":0},"rate":{"buckets":{"requests":{"limit":,"remaining":},"tokens":{"limit":' +
      '000,"remaining":}},"retry_after_ms":null}}}]}',
  ),
};

function pack(value: unknown): Uint8Array {
  return deflateRawSync(JSON.stringify(value), PACKING);
}

function unpack(bytes: Uint8Array): unknown {
  return JSON.parse(inflateRawSync(bytes, PACKING).toString());
}

function budgetKey(name: string): Key {
  return { pk: `BUDGET#${name}`, sk: "-" };
}

function budgetOf(item: Item | null): Budget {
  const packed = item && BudgetRow.parse(item).packed;
  return packed ? Budget.parse(unpack(packed)) : { state: newBudget(), rules: null, lanes: [], timer_at: null };
}

export async function getBudget({ table }: Store, name: string): Promise<Budget> {
  return budgetOf(await table.get(budgetKey(name)));
}

/**
 * Adds events and tries for the lock in one atomic write, so that a busy budget never makes anyone retry.
 * Null when another worker holds the lock: it will see the events when it lets go.
 */
export async function postAndLock({ table }: Store, name: string, events: PacingEvent[]): Promise<BudgetLock | null> {
  const token = randomUUID();
  const post = events.length > 0 && new Set([pack({ id: token.slice(0, POST_ID_CHARACTERS), events })]);
  const values = { token, until: Date.now() + LOCK_MS, post };
  let item = await table.update(budgetKey(name), {
    set: ["lock_token = if_not_exists(lock_token, :token)", "lock_until = if_not_exists(lock_until, :until)"],
    add: post ? ["inbox :post"] : [],
    values,
  });
  const { lock_token: holder, lock_until = 0 } = BudgetRow.parse(item);
  if (holder !== token) {
    if (lock_until > Date.now()) return null;
    item = await table.update(budgetKey(name), {
      set: ["lock_token = :token", "lock_until = :until"],
      condition: "lock_token = :holder",
      values: { ...values, holder },
    });
    if (!item) return null;
  }
  const { inbox } = BudgetRow.parse(item);
  const posted = [...(inbox ?? [])].flatMap((bytes) => Post.parse(unpack(bytes)).events);
  return { name, token, budget: budgetOf(item), events: posted, inbox };
}

/** True when more events arrived meanwhile. */
export async function saveAndUnlock({ table }: Store, lock: BudgetLock): Promise<boolean> {
  const item = await table.update(budgetKey(lock.name), {
    set: ["packed = :packed"],
    remove: ["lock_token", "lock_until"],
    delete: lock.inbox?.size ? ["inbox :handled"] : [],
    condition: "lock_token = :token",
    values: { packed: pack(lock.budget), handled: lock.inbox, token: lock.token },
  });
  return item !== null && (BudgetRow.parse(item).inbox?.size ?? 0) > 0;
}

export async function unlock({ table }: Store, { name, token }: BudgetLock): Promise<void> {
  await table.update(budgetKey(name), {
    remove: ["lock_token", "lock_until"],
    condition: "lock_token = :token",
    values: { token },
  });
}
