import { isSafeForTokens } from "../shared/access/addresses.ts";
import { parseSecret, serverMarkOf } from "../shared/access/api-token.ts";
import { needsRenewal, renewSession, SignInRefusedError } from "../shared/access/oauth.ts";
import { BadInputError } from "../shared/errors.ts";
import { readVariable, requireKey } from "../shared/providers/environment.ts";
import { readLogin, writeLogin } from "./login-file.ts";

export const TOKEN_VARIABLE = "PLUMBLINE_TOKEN";

export function assertSafeForTokens(server: string): void {
  if (!isSafeForTokens(server)) throw new BadInputError("--server: a token never goes over plain HTTP; use https://");
}

function tokenFromVariable(server: string): string | undefined {
  if (!readVariable(process.env, TOKEN_VARIABLE)) return undefined;
  const token = requireKey(process.env, TOKEN_VARIABLE, "an API token");
  const apiToken = parseSecret(token);
  if (apiToken && apiToken.server !== serverMarkOf(server)) {
    throw new BadInputError(
      `${TOKEN_VARIABLE} was not made by ${server}, so it was not sent; check --server, or unset it`,
    );
  }
  return token;
}

async function tokenFromLogin(server: string): Promise<string | undefined> {
  const login = await readLogin(server);
  if (!login || !needsRenewal(login.session)) return login?.session.access_token;
  try {
    const session = await renewSession(login.client, login.session);
    await writeLogin(server, { ...login, session });
    return session.access_token;
  } catch (error) {
    if (!(error instanceof SignInRefusedError)) throw error;
    // Another command may have just spent the same refresh token.
    const latest = await readLogin(server);
    if (latest && !needsRenewal(latest.session)) return latest.session.access_token;
    throw new SignInRefusedError(`Your session has ended; run \`plumbline login --server ${server}\``);
  }
}

/** Adds `token` to requests for `server` alone. `fetch` itself drops it on a redirect to another origin. */
export function withToken(server: string, token: string | undefined, send: typeof fetch): typeof fetch {
  if (!token) return send;
  assertSafeForTokens(server);
  return (input, init) => {
    const headers = new Headers(init?.headers);
    if (new URL(String(input)).origin === server) headers.set("Authorization", `Bearer ${token}`);
    return send(input, { ...init, headers });
  };
}

/** Sends PLUMBLINE_TOKEN, or else this server's login, which is renewed as a long command goes on. */
export function withCredentials(server: string, send: typeof fetch): typeof fetch {
  const fixed = tokenFromVariable(server);
  if (fixed) return withToken(server, fixed, send);
  let loading: Promise<string | undefined> | undefined;
  return async (input, init) => {
    // Requests made at once share one renewal.
    loading ??= tokenFromLogin(server).finally(() => {
      loading = undefined;
    });
    return withToken(server, await loading, send)(input, init);
  };
}
