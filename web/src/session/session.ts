import { CONSOLE_PATH } from "../../../infra/console-hosting.ts";
import {
  beginSignIn,
  finishSignIn,
  needsRenewal,
  type PendingSignIn,
  renewSession,
  revokeSession,
  SignInRefusedError,
  signOutUrl,
} from "../../../shared/access/oauth.ts";
import type { OAuthClient, Session } from "../../../shared/access/sign-in.ts";

/** Kept for this tab alone, and gone when it closes. */
interface Saved {
  login: { client: OAuthClient; session: Session };
  pending: PendingSignIn & { return_to: string };
  signed_out: true;
}

const HOME = `${location.origin}${CONSOLE_PATH}`;
const endings = new EventTarget();

function load<Name extends keyof Saved>(name: Name): Saved[Name] | null {
  return JSON.parse(sessionStorage.getItem(`plumbline.v1.${name}`) ?? "null");
}

function save<Name extends keyof Saved>(name: Name, value: Saved[Name] | null): void {
  sessionStorage.setItem(`plumbline.v1.${name}`, JSON.stringify(value));
}

export function hasSignedOut(): boolean {
  return load("signed_out") ?? false;
}

/** Leaves for the issuer, to come back to the page that is open now. */
export async function signIn(client: OAuthClient): Promise<void> {
  const { url, pending } = await beginSignIn(client, HOME);
  save("pending", { ...pending, return_to: location.href });
  save("signed_out", null);
  location.assign(url);
}

/** Does nothing unless the issuer has just sent the browser here. */
export async function takeIssuerReply(client: OAuthClient): Promise<void> {
  const reply = new URLSearchParams(location.search);
  if (!reply.has("state") || !(reply.has("code") || reply.has("error"))) return;
  const pending = load("pending");
  save("pending", null);
  history.replaceState(null, "", pending?.return_to ?? HOME);
  save("login", { client, session: await finishSignIn(client, pending, reply) });
}

let isLeaving = false;

export async function signOut(client: OAuthClient): Promise<void> {
  isLeaving = true;
  // Back must not bring the page up again as it was.
  addEventListener("pageshow", () => location.reload());
  const login = load("login");
  save("login", null);
  save("signed_out", true);
  if (login) await revokeSession(login.client, login.session);
  location.assign(signOutUrl(client, HOME));
}

/** Returns the way to stop listening. */
export function onSessionEnd(listener: () => void): () => void {
  endings.addEventListener("end", listener);
  return () => endings.removeEventListener("end", listener);
}

async function renew({ client, session }: Saved["login"]): Promise<string | null> {
  try {
    const renewed = await renewSession(client, session);
    // A sign-out may have come first.
    if (load("login")) save("login", { client, session: renewed });
    return renewed.access_token;
  } catch (error) {
    if (!(error instanceof SignInRefusedError)) throw error;
    save("login", null);
    endings.dispatchEvent(new Event("end"));
    return null;
  }
}

let renewal: Promise<string | null> | undefined;

/** Null when nobody is signed in. Requests made at once share one renewal. */
export async function accessToken(): Promise<string | null> {
  // A request made while signing out would only be refused, and show as an error.
  if (isLeaving) return new Promise(() => {});
  const login = load("login");
  if (!login || !needsRenewal(login.session)) return login?.session.access_token ?? null;
  renewal ??= renew(login).finally(() => {
    renewal = undefined;
  });
  return renewal;
}
