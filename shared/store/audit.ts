import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Store } from "./store.ts";

export const AuditEvent = z.object({
  id: z.string(),
  at: z.iso.datetime(),
  action: z.string(),
  /** Who signed in; `initiated_by` in the details says through what. */
  caller: z.string(),
  details: z.record(z.string(), z.unknown()),
});
export type AuditEvent = z.infer<typeof AuditEvent>;

let lastStamp = 0;

export async function recordAudit({ table }: Store, event: Omit<AuditEvent, "id" | "at">): Promise<void> {
  // One process's events keep their order even within a millisecond.
  lastStamp = Math.max(Date.now(), lastStamp + 1);
  const at = new Date(lastStamp).toISOString();
  const id = `${at}_${randomUUID().slice(0, 8)}`;
  await table.put({ pk: "AUDIT", sk: id, id, at, ...event });
}

/** Newest first. */
export async function listAudit({ table }: Store, page: { before?: string; limit: number }): Promise<AuditEvent[]> {
  const items = await table.query("AUDIT", { after: page.before, limit: page.limit, descending: true });
  return items.map((item) => AuditEvent.parse(item));
}
