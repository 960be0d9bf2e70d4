import { revokeSession } from "../../shared/access/oauth.ts";
import { SignIn } from "../../shared/access/sign-in.ts";
import { BadInputError, parseInput } from "../../shared/errors.ts";
import { readVariable } from "../../shared/providers/environment.ts";
import { signInWithBrowser } from "../browser-sign-in.ts";
import { createClient, read, throwingRefusals } from "../client.ts";
import { connect, fetchPatiently, serverOf } from "../connection.ts";
import { assertSafeForTokens, TOKEN_VARIABLE, withToken } from "../credentials.ts";
import { ExitCode } from "../exit-code.ts";
import { readLogin, removeLogin, writeLogin } from "../login-file.ts";
import type { GlobalOptions } from "../options.ts";
import { notify, print } from "../output.ts";

async function fetchSignIn(server: string): Promise<SignIn> {
  const url = `${server}/api/sign-in`;
  const response = await throwingRefusals(server, fetchPatiently)(url, { method: "GET" });
  return parseInput(SignIn, await response.json().catch(() => null), `${url} is not a Plumbline server's`);
}

export async function login(options: GlobalOptions & { browser: boolean }): Promise<ExitCode> {
  const server = serverOf(options);
  assertSafeForTokens(server);
  const signIn = await fetchSignIn(server);
  if (!signIn.required) {
    print(options, { server, caller: null }, () => `${server} needs no sign-in`);
    return ExitCode.done;
  }
  if (!signIn.cli) throw new BadInputError(`${server} has no client registered for the CLI; set ${TOKEN_VARIABLE}`);
  const session = await signInWithBrowser(signIn.cli, options.browser && Boolean(process.stderr.isTTY));
  const caller = await read(createClient(server, withToken(server, session.access_token, fetchPatiently)).me.$get());
  await writeLogin(server, { format: 1, client: signIn.cli, session });
  if (readVariable(process.env, TOKEN_VARIABLE)) notify(`${TOKEN_VARIABLE} is set, and is used in place of this login`);
  print(options, { server, caller }, () => `Signed in to ${server} as ${caller.id} (${caller.role})`);
  return ExitCode.done;
}

export async function logout(options: GlobalOptions): Promise<ExitCode> {
  const server = serverOf(options);
  const saved = await readLogin(server);
  await removeLogin(server);
  const revoked = saved !== null && (await revokeSession(saved.client, saved.session));
  if (saved && !revoked) notify("The issuer did not revoke the session; any copy of it works until it expires");
  print(options, { server, revoked }, () =>
    saved ? `Signed out of ${server}` : `You were not signed in to ${server}`,
  );
  return ExitCode.done;
}

export async function whoami(options: GlobalOptions): Promise<ExitCode> {
  await using connection = await connect(options);
  const caller = await read(connection.api.me.$get());
  print(options, caller, () => `${caller.id} (${caller.role})`);
  return ExitCode.done;
}
