import { z } from "zod";
import { mcpResourceOf, mcpScopeOf } from "./addresses.ts";
import { AccessRole, type Audience, ForbiddenError, UnauthenticatedError } from "./caller.ts";
import type { AuthSettings } from "./settings.ts";

const Names = z.union([z.array(z.string()), z.string().transform((name) => [name])]).default([]);
const Scopes = z.union([z.array(z.string()), z.string().transform((text) => text.split(" "))]).optional();

/** Issuers spell the client, the scopes and the groups in several ways. */
const AccessClaims = z
  .object({
    sub: z.string().min(1),
    token_use: z.literal("access").optional(),
    aud: Names,
    client_id: z.string().optional(),
    azp: z.string().optional(),
    cid: z.string().optional(),
    scope: Scopes,
    scp: Scopes,
    "cognito:groups": Names,
    groups: Names,
  })
  .transform((claims) => ({
    subject: claims.sub,
    audiences: claims.aud,
    client: claims.client_id ?? claims.azp ?? claims.cid,
    scopes: claims.scope ?? claims.scp ?? [],
    groups: [...claims["cognito:groups"], ...claims.groups],
  }))
  // Where there is no `token_use`, this is what tells an access token from an ID token.
  .refine(({ scopes }) => scopes.length > 0);
type AccessClaims = z.infer<typeof AccessClaims>;

/** Cognito sets `aud` only for a client that asked for a resource; without one, the client says what a token is for. */
function audienceOf({ audiences, client, scopes }: AccessClaims, settings: AuthSettings): Audience | null {
  const { clients, publicUrl } = settings;
  if (client === undefined) return null;
  const namesMcp = audiences.includes(mcpResourceOf(publicUrl));
  if (scopes.includes(mcpScopeOf(publicUrl))) {
    return namesMcp || (audiences.length === 0 && client === clients.mcp) ? "mcp" : null;
  }
  const namesApi = audiences.length === 0 || audiences.includes(publicUrl) || audiences.includes(client);
  return namesApi && !namesMcp && (client === clients.console || client === clients.cli) ? "api" : null;
}

/** Decides on the claims of a token whose signature, issuer and expiry are already checked. */
export function admit(
  payload: unknown,
  audience: Audience,
  settings: AuthSettings,
): { subject: string; role: AccessRole } {
  const claims = AccessClaims.safeParse(payload).data;
  if (!claims)
    throw new UnauthenticatedError("The token is not an access token; send the `access_token` of your sign-in");
  if (audienceOf(claims, settings) !== audience) {
    throw new UnauthenticatedError(`The token is not for this server's ${audience.toUpperCase()}; sign in to it`);
  }
  const role = AccessRole.options.findLast((name) => claims.groups.includes(name));
  if (!role) {
    throw new ForbiddenError("You have no role; ask to join the viewer, operator or admin group, then sign in again");
  }
  return { subject: claims.subject, role };
}
