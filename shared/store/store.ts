import { z } from "zod";
import type { Bucket } from "./bucket.ts";
import type { Table } from "./table.ts";

export interface Store {
  table: Table;
  bucket: Bucket;
}

const Counter = z.object({ last: z.int() });

/** Takes `count` consecutive ids and returns the first. A crash may leave a gap, never a repeat. */
export async function takeIds({ table }: Store, counter: string, count = 1): Promise<number> {
  const item = await table.update({ pk: "COUNTER", sk: counter }, { add: ["#last :count"], values: { count } });
  return Counter.parse(item).last - count + 1;
}

/** For the `expires_at` attribute, which DynamoDB's time to live reads. */
export function expiresInDays(days: number): number {
  return Math.floor(Date.now() / 1000) + days * 86_400;
}
