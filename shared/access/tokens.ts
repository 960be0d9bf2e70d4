import { timingSafeEqual } from "node:crypto";
import { NotFoundError } from "../errors.ts";
import { sha256 } from "../hash.ts";
import { deleteToken, findToken, markTokenUsed, putToken } from "../store/api-tokens.ts";
import { recordAudit } from "../store/audit.ts";
import type { Store } from "../store/store.ts";
import { ApiToken, newSecret, type TokenRequest } from "./api-token.ts";
import { type Audience, assertRole, type Caller, ForbiddenError, UnauthenticatedError } from "./caller.ts";

const HOUR_MS = 3_600_000;

/** The secret is in this reply and nowhere else. */
export async function createToken(
  store: Store,
  { days, ...scope }: TokenRequest,
  { maker, serverUrl }: { maker: Caller; serverUrl: string },
): Promise<{ token: ApiToken; secret: string }> {
  // Otherwise a leaked token could outlive its own expiry or revocation.
  if (maker.token_id) throw new ForbiddenError("A token cannot make tokens; sign in with `plumbline login`");
  assertRole(maker, scope.role);
  const { id, secret } = newSecret(serverUrl);
  const now = Date.now();
  const valid_until = new Date(now + days * 24 * HOUR_MS).toISOString();
  const created_at = new Date(now).toISOString();
  const token = { id, ...scope, created_by: maker.id, created_at, valid_until, last_used_at: null };
  // The event comes first, so that a crash cannot leave a token with no record of its making.
  const details = { token_id: id, ...scope, valid_until };
  await recordAudit(store, { action: "access.token_created", caller: maker.id, details });
  // The secret is 256 random bits, so a slow hash would add nothing.
  await putToken(store, { ...token, secret_hash: sha256(secret) });
  return { token, secret };
}

export async function revokeToken(store: Store, id: string, caller: string): Promise<ApiToken> {
  const token = await findToken(store, id);
  if (!token) throw new NotFoundError(`There is no token ${id}; it may be revoked already`);
  await deleteToken(store, id);
  await recordAudit(store, { action: "access.token_revoked", caller, details: { token_id: id, name: token.name } });
  return ApiToken.parse(token);
}

/** Reads the store each time, so that a revocation holds from the next request. */
export async function callerOfToken(
  store: Store,
  { id, secret }: { id: string; secret: string },
  audience: Audience,
): Promise<Caller> {
  const token = await findToken(store, id);
  if (!token || !timingSafeEqual(Buffer.from(token.secret_hash), Buffer.from(sha256(secret)))) {
    throw new UnauthenticatedError("The API token is unknown or revoked; ask an admin for a new one");
  }
  if (Date.parse(token.valid_until) <= Date.now()) {
    throw new UnauthenticatedError(`The API token expired at ${token.valid_until}; ask an admin for a new one`);
  }
  if (token.audience !== audience) {
    throw new UnauthenticatedError(`The token's audience is ${token.audience}; ask an admin for one for ${audience}`);
  }
  if (!token.last_used_at || Date.now() - Date.parse(token.last_used_at) > HOUR_MS) await markTokenUsed(store, id);
  return { id: `token:${token.name}:${id}`, role: token.role, token_id: id };
}
