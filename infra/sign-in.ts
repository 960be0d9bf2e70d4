import type { OidcSignIn } from "./environment.ts";

/** Whoever signs people in: the stack's own Cognito pool, or a team's OIDC provider. */
export interface Issuer {
  url: string;
  /** The origins that the console calls while signing in. */
  origins: string[];
  /** The ids of the console's, the CLI's and the MCP clients' registrations, in that order. */
  clientIdsFor(siteUrl: string): string[];
}

export function existingIssuer({ issuer, token_endpoint = issuer, client_ids }: OidcSignIn): Issuer {
  const origins = new Set([issuer, token_endpoint].map((address) => new URL(address).origin));
  return { url: issuer, origins: [...origins], clientIdsFor: () => client_ids };
}
