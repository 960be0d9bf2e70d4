import { randomBytes } from "node:crypto";
import { z } from "zod";
import { sha256 } from "../hash.ts";
import { AccessRole, Audience } from "./caller.ts";

export const TokenId = z.string().regex(/^[0-9a-f]{12}$/, "give a token's id, as the list of tokens shows it");

export const TokenRequest = z.strictObject({
  name: z.string().regex(/^\w[\w .-]{0,59}$/, "use up to 60 letters, digits, spaces, dots or hyphens"),
  role: AccessRole.default("viewer"),
  audience: Audience.default("api"),
  days: z.int("give a whole number of days").min(1).max(365).default(30),
});
export type TokenRequest = z.infer<typeof TokenRequest>;

export const ApiToken = z.object({
  id: TokenId,
  name: z.string(),
  role: AccessRole,
  audience: Audience,
  created_by: z.string(),
  created_at: z.iso.datetime(),
  valid_until: z.iso.datetime(),
  last_used_at: z.iso.datetime().nullable().describe("To the hour."),
});
export type ApiToken = z.infer<typeof ApiToken>;

const SECRET_SHAPE = /^plb_(?<server>[0-9a-f]{12})_(?<id>[0-9a-f]{12})_[0-9a-f]{64}$/;

/** Part of each token, so that a client can tell where it belongs before sending it anywhere. */
export function serverMarkOf(serverUrl: string): string {
  return sha256(new URL(serverUrl).origin).slice(0, 12);
}

export function newSecret(serverUrl: string): { id: string; secret: string } {
  const id = randomBytes(6).toString("hex");
  return { id, secret: `plb_${serverMarkOf(serverUrl)}_${id}_${randomBytes(32).toString("hex")}` };
}

/** Null for anything that is not an API token. */
export function parseSecret(secret: string): { server: string; id: string } | null {
  const { server, id } = SECRET_SHAPE.exec(secret)?.groups ?? {};
  return server && id ? { server, id } : null;
}
