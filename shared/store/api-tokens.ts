import { z } from "zod";
import { ApiToken } from "../access/api-token.ts";
import type { Store } from "./store.ts";
import type { Key } from "./table.ts";

const StoredToken = ApiToken.extend({ secret_hash: z.string() });
type StoredToken = z.infer<typeof StoredToken>;

const PARTITION = "API_TOKEN";
/** An expired token stays listed for a while, so that whoever looks into a failed job finds the cause. */
const KEPT_SECONDS = 30 * 86_400;

function tokenKey(id: string): Key {
  return { pk: PARTITION, sk: id };
}

export function putToken({ table }: Store, token: StoredToken): Promise<void> {
  const expires_at = Math.floor(Date.parse(token.valid_until) / 1000) + KEPT_SECONDS;
  return table.put({ ...tokenKey(token.id), ...token, expires_at });
}

export async function findToken({ table }: Store, id: string): Promise<StoredToken | null> {
  const item = await table.get(tokenKey(id));
  return item && StoredToken.parse(item);
}

/** Newest first, without their hashes. */
export async function listTokens({ table }: Store): Promise<ApiToken[]> {
  const tokens = (await table.query(PARTITION)).map((item) => ApiToken.parse(item));
  return tokens.sort((a, b) => b.created_at.localeCompare(a.created_at));
}

/** Conditional, so that it cannot bring back a token that was revoked a moment ago. */
export async function markTokenUsed({ table }: Store, id: string): Promise<void> {
  const values = { now: new Date().toISOString() };
  await table.update(tokenKey(id), { set: ["#last_used_at = :now"], condition: "attribute_exists(pk)", values });
}

export function deleteToken({ table }: Store, id: string): Promise<void> {
  return table.delete(tokenKey(id));
}
