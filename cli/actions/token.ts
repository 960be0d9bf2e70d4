import { type ApiToken, TokenId, TokenRequest } from "../../shared/access/api-token.ts";
import { parseInput } from "../../shared/errors.ts";
import { read } from "../client.ts";
import { type Connection, connect, serverOf } from "../connection.ts";
import { ExitCode } from "../exit-code.ts";
import type { GlobalOptions } from "../options.ts";
import { notify, print, table } from "../output.ts";

function connectToDeployment(options: GlobalOptions): Promise<Connection> {
  return connect({ ...options, server: serverOf(options) });
}

function rowOf({ id, name, role, audience, created_by, valid_until, last_used_at }: ApiToken): string[] {
  const expiry = `${valid_until.slice(0, 10)}${Date.parse(valid_until) <= Date.now() ? " (expired)" : ""}`;
  return [id, name, role, audience, created_by, expiry, last_used_at?.slice(0, 10) ?? "never"];
}

export async function create(options: GlobalOptions & Partial<TokenRequest>, name: string): Promise<ExitCode> {
  const { role, audience, days } = options;
  const json = parseInput(TokenRequest, { name, role, audience, days }, "token create");
  await using connection = await connectToDeployment(options);
  const { token, secret } = await read(connection.api.tokens.$post({ json }));
  notify(
    `Token ${token.id} (${token.role}, ${token.audience}) is valid until ${token.valid_until}. It is shown only once:`,
  );
  // The secret alone, so that it can be piped to a secret store.
  print(options, { token, secret }, () => secret);
  return ExitCode.done;
}

export async function list(options: GlobalOptions): Promise<ExitCode> {
  await using connection = await connectToDeployment(options);
  const { tokens } = await read(connection.api.tokens.$get());
  const head = ["Id", "Name", "Role", "Audience", "Made by", "Valid until", "Last used"];
  print(options, { tokens }, () =>
    tokens.length > 0 ? table(head, tokens.map(rowOf)) : "There are no tokens; `plumbline token create NAME` makes one",
  );
  return ExitCode.done;
}

export async function revoke(options: GlobalOptions, given: string): Promise<ExitCode> {
  // Checked here, so that a secret pasted by mistake reaches no URL, and so no access log.
  const id = parseInput(TokenId, given, "token revoke");
  await using connection = await connectToDeployment(options);
  const token = await read(connection.api.tokens[":id"].$delete({ param: { id } }));
  print(options, { token }, () => `Revoked ${token.name} (${token.id})`);
  return ExitCode.done;
}
