// The code flow with PKCE, for the console and the CLI. It imports no zod, to keep the console's first load small.
import { encode as base64url } from "jose/base64url";
import { BadInputError, UnavailableError } from "../errors.ts";
import type { OAuthClient, Session } from "./sign-in.ts";

const TIMEOUT_MS = 15_000;
const RETRY_MS = 30_000;
/** A session is renewed when this share of its token's life has passed. */
const RENEW_SHARE = 0.9;
const ASSUMED_LIFE_SECONDS = 300;

/** The issuer said no, so trying again cannot help. */
export class SignInRefusedError extends BadInputError {
  override name = "SignInRefusedError";
}

/** What must be kept while the person is away at the issuer. */
export interface PendingSignIn {
  state: string;
  verifier: string;
  redirect_uri: string;
}

function randomText(): string {
  return base64url(crypto.getRandomValues(new Uint8Array(32)));
}

function withQuery(address: string, query: Record<string, string>): string {
  const url = new URL(address);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return url.href;
}

export async function beginSignIn(
  { authorization_endpoint, client_id, scope }: OAuthClient,
  redirect_uri: string,
): Promise<{ url: string; pending: PendingSignIn }> {
  const [state, verifier] = [randomText(), randomText()];
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(verifier));
  const challenge = { code_challenge: base64url(new Uint8Array(digest)), code_challenge_method: "S256" };
  const query = { response_type: "code", client_id, redirect_uri, scope, state, ...challenge };
  return { url: withQuery(authorization_endpoint, query), pending: { state, verifier, redirect_uri } };
}

/** `reply` is the query that the issuer sent the browser back with. */
export async function finishSignIn(
  client: OAuthClient,
  pending: PendingSignIn | null,
  reply: URLSearchParams,
): Promise<Session> {
  if (!pending || reply.get("state") !== pending.state) {
    throw new SignInRefusedError("This sign-in was not started here; sign in again");
  }
  const code = reply.get("code");
  if (!code)
    throw new SignInRefusedError(`Sign-in was refused: ${reply.get("error_description") ?? reply.get("error")}`);
  const { redirect_uri, verifier } = pending;
  return requestSession(client, { grant_type: "authorization_code", code, redirect_uri, code_verifier: verifier });
}

export function needsRenewal(session: Session): boolean {
  return Date.now() >= session.renew_at;
}

/** An issuer that does not answer is asked again later, for as long as the present token lasts. */
export async function renewSession(client: OAuthClient, session: Session): Promise<Session> {
  const { refresh_token, valid_until } = session;
  if (!refresh_token) throw new SignInRefusedError("The session has ended; sign in again");
  try {
    const renewed = await requestSession(client, { grant_type: "refresh_token", refresh_token });
    return { ...renewed, refresh_token: renewed.refresh_token ?? refresh_token };
  } catch (error) {
    if (error instanceof SignInRefusedError || Date.now() >= valid_until) throw error;
    return { ...session, renew_at: Math.min(Date.now() + RETRY_MS, valid_until) };
  }
}

/** False when the issuer could not be told, and the session would still work for whoever has a copy. */
export async function revokeSession(client: OAuthClient, { refresh_token }: Session): Promise<boolean> {
  if (!refresh_token) return true;
  if (!client.revocation_endpoint) return false;
  const response = await postForm(client.revocation_endpoint, { client_id: client.client_id, token: refresh_token });
  return response?.ok ?? false;
}

/** Where to send the browser, so that the issuer forgets who was signed in. */
export function signOutUrl({ end_session_endpoint, client_id }: OAuthClient, returnTo: string): string {
  if (!end_session_endpoint) return returnTo;
  // Cognito reads `logout_uri` in place of the standard's name.
  return withQuery(end_session_endpoint, { client_id, logout_uri: returnTo, post_logout_redirect_uri: returnTo });
}

/** Null when nothing answers. A redirect is never followed, since it would carry the form somewhere else. */
function postForm(url: string, form: Record<string, string>): Promise<Response | null> {
  const body = new URLSearchParams(form);
  return fetch(url, { method: "POST", body, redirect: "error", signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(
    () => null,
  );
}

async function requestSession(client: OAuthClient, grant: Record<string, string>): Promise<Session> {
  const response = await postForm(client.token_endpoint, { client_id: client.client_id, ...grant });
  const body = (await response?.json().catch(() => null)) as Record<string, unknown> | null;
  const { access_token, refresh_token, expires_in, error } = body ?? {};
  if (response && [400, 401, 403].includes(response.status)) {
    throw new SignInRefusedError(`The issuer refused the sign-in (${error ?? response.status}); sign in again`);
  }
  if (typeof access_token !== "string") {
    throw new UnavailableError(`${new URL(client.token_endpoint).origin} gave no token; try again in a moment`);
  }
  const lifeMs = (Number(expires_in) || ASSUMED_LIFE_SECONDS) * 1000;
  return {
    access_token,
    refresh_token: typeof refresh_token === "string" ? refresh_token : undefined,
    renew_at: Date.now() + lifeMs * RENEW_SHARE,
    valid_until: Date.now() + lifeMs,
  };
}
