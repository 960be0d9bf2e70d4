import { queryOptions } from "@tanstack/react-query";
import type { Caller } from "../../../shared/access/caller.ts";
import { SignInRefusedError } from "../../../shared/access/oauth.ts";
import type { OAuthClient, SignIn } from "../../../shared/access/sign-in.ts";
import { ApiError, api, read } from "../api/client.ts";
import { accessToken, hasSignedOut, signIn, takeIssuerReply } from "./session.ts";

export type Account =
  | { state: "local" }
  | { state: "signed_in"; client: OAuthClient; caller: Caller }
  | { state: "signed_out"; client: OAuthClient }
  | { state: "refused"; client: OAuthClient; reason: string };

function isRefusal(error: unknown): error is Error {
  return error instanceof SignInRefusedError || (error instanceof ApiError && [401, 403].includes(error.status ?? 0));
}

async function fetchSignIn(): Promise<SignIn> {
  const response = await fetch("/api/sign-in");
  const body = await response.json().catch(() => ({}));
  if ("required" in body) return body;
  throw new ApiError(body.detail ?? `The server answered HTTP ${response.status}`, response.status);
}

/** A refusal is shown, never answered by another trip to the issuer, which could loop. */
async function openAccount(): Promise<Account> {
  const settings = await fetchSignIn();
  if (!settings.required) return { state: "local" };
  const client = settings.console;
  try {
    await takeIssuerReply(client);
    if (await accessToken()) return { state: "signed_in", client, caller: await read(api.me.$get()) };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return { state: "refused", client, reason: error.message };
  }
  // The Back button may bring this page back as it is, so it ends with a way to sign in.
  if (!hasSignedOut()) await signIn(client);
  return { state: "signed_out", client };
}

/** "static" keeps it out of other pages' invalidations. */
export const accountQuery = queryOptions({ queryKey: ["account"], queryFn: openAccount, staleTime: "static" });
