import { z } from "zod";
import { Attempt } from "../runs/execution.ts";
import type { Store } from "./store.ts";
import type { Key } from "./table.ts";

const ReplyPointer = z.object({ request_hash: z.string(), execution_id: z.int(), attempt: z.int() });
export type ReplyPointer = z.infer<typeof ReplyPointer>;

export function attemptKey(executionId: number, attempt: number): string {
  return `attempts/${executionId}/${attempt}.json.gz`;
}

function replyKey(requestHash: string): Key {
  return { pk: `REPLY#${requestHash}`, sk: "-" };
}

export function findAttempt({ bucket }: Store, executionId: number, attempt: number): Promise<Attempt | null> {
  return bucket.getRecord(attemptKey(executionId, attempt), Attempt);
}

/** Returns the attempt that holds the number. If two workers both made the call, the first one stored counts. */
export async function saveAttempt(store: Store, attempt: Attempt): Promise<Attempt> {
  if (await store.bucket.createRecord(attemptKey(attempt.execution_id, attempt.attempt), attempt)) return attempt;
  return Attempt.parse(await findAttempt(store, attempt.execution_id, attempt.attempt));
}

export function indexReplies({ table }: Store, replies: ReplyPointer[]): Promise<void> {
  const distinct = new Map(replies.map((reply) => [reply.request_hash, reply]));
  return table.putAll([...distinct.values()].map((reply) => ({ ...replyKey(reply.request_hash), ...reply })));
}

export async function findReply(store: Store, requestHash: string): Promise<Attempt | null> {
  const item = await store.table.get(replyKey(requestHash));
  if (!item) return null;
  const { execution_id, attempt } = ReplyPointer.parse(item);
  return findAttempt(store, execution_id, attempt);
}
