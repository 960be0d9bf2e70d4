import { createRemoteJWKSet, errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from "jose";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { describeIssue, messageOf, UnavailableError } from "../errors.ts";
import { SafeAddress } from "./addresses.ts";
import { UnauthenticatedError } from "./caller.ts";
import { Endpoints } from "./sign-in.ts";

const TIMEOUT_MS = 5000;
const CACHE_MS = 3_600_000;
const CLOCK_TOLERANCE_SECONDS = 10;
/** Asymmetric only, so that nobody but the issuer can sign. */
const ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "ES256", "ES384", "EdDSA"];

const Discovery = Endpoints.extend({
  jwks_uri: SafeAddress,
  userinfo_endpoint: SafeAddress.optional(),
  scopes_supported: z.array(z.string()).default([]),
});
type Discovery = z.infer<typeof Discovery>;

/** Cognito gives `email_verified` as text. */
const VerifiedEmail = z.object({ email: z.string(), email_verified: z.literal([true, "true"]) });

async function getJson(url: string, headers?: Record<string, string>): Promise<unknown> {
  const response = await fetch(url, { headers, redirect: "error", signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.json();
}

/** An OIDC issuer, as a server that trusts it sees it. */
export class Issuer {
  readonly #url: string;
  readonly #discoveries = new LRUCache<string, Discovery>({
    max: 1,
    ttl: CACHE_MS,
    fetchMethod: () => this.#fetchDiscovery(),
  });
  readonly #emails = new LRUCache<string, { email?: string }>({ max: 1000, ttl: CACHE_MS });
  #keys?: JWTVerifyGetKey;

  constructor(url: string) {
    this.#url = url;
  }

  discover(): Promise<Discovery> {
    return this.#discoveries.forceFetch(this.#url);
  }

  /** The claims of a token that this issuer signed, and that has not expired. */
  async verify(token: string): Promise<JWTPayload> {
    const checks = { issuer: this.#url, algorithms: ALGORITHMS, requiredClaims: ["exp"] };
    try {
      return (await jwtVerify(token, this.#keyFor, { ...checks, clockTolerance: CLOCK_TOLERANCE_SECONDS })).payload;
    } catch (error) {
      if (!(error instanceof errors.JOSEError)) throw error;
      if (error instanceof errors.JWTExpired) throw new UnauthenticatedError("The token has expired; sign in again");
      throw new UnauthenticatedError("The token is not valid here; sign in again, or check that it was copied whole");
    }
  }

  /** Cognito's access tokens name a person only by a UUID, which would make the audit log hard to read. */
  async emailOf(subject: string, token: string): Promise<string | undefined> {
    const known = this.#emails.get(subject);
    if (known) return known.email;
    const { userinfo_endpoint } = await this.discover();
    if (!userinfo_endpoint) return undefined;
    const profile = await getJson(userinfo_endpoint, { Authorization: `Bearer ${token}` }).catch(() => null);
    const email = VerifiedEmail.safeParse(profile).data?.email;
    this.#emails.set(subject, { email }, { ttl: profile ? CACHE_MS : CACHE_MS / 60 });
    return email;
  }

  /** An issuer that is down must not look like a bad token, or clients would drop good sessions. */
  readonly #keyFor: JWTVerifyGetKey = async (header, token) => {
    this.#keys ??= createRemoteJWKSet(new URL((await this.discover()).jwks_uri), { timeoutDuration: TIMEOUT_MS });
    try {
      return await this.#keys(header, token);
    } catch (error) {
      if (error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys) throw error;
      throw new UnavailableError(`The keys of the issuer ${this.#url} could not be read: ${messageOf(error)}`);
    }
  };

  async #fetchDiscovery(): Promise<Discovery> {
    const url = `${this.#url.replace(/\/$/, "")}/.well-known/openid-configuration`;
    try {
      return Discovery.extend({ issuer: z.literal(this.#url) }).parse(await getJson(url));
    } catch (error) {
      const reason = error instanceof z.ZodError ? describeIssue(error) : messageOf(error);
      throw new UnavailableError(`The issuer's settings at ${url} could not be read: ${reason}`);
    }
  }
}
