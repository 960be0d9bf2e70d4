import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { z } from "zod";
import { OAuthClient, Session } from "../shared/access/sign-in.ts";
import { BadInputError, messageOf } from "../shared/errors.ts";
import { readVariable } from "../shared/providers/environment.ts";

/** The client is kept too, so that the refresh token only ever returns to the issuer that gave it. */
const Login = z.object({ format: z.literal(1), client: OAuthClient, session: Session });
export type Login = z.infer<typeof Login>;

/** In the user's own folder, never in `--data`, which may be committed. */
function loginPath(server: string): string {
  const base = readVariable(process.env, "XDG_CONFIG_HOME") ?? join(homedir(), ".config");
  return join(base, "plumbline", "logins", `${encodeURIComponent(server)}.json`);
}

/** A file that cannot be read counts as none, since `login` mends both. */
export async function readLogin(server: string): Promise<Login | null> {
  try {
    return Login.parse(JSON.parse(await readFile(loginPath(server), "utf8")));
  } catch {
    return null;
  }
}

export async function writeLogin(server: string, login: Login): Promise<void> {
  const path = loginPath(server);
  const draft = `${path}.${process.pid}`;
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(draft, JSON.stringify(login), { mode: 0o600 });
    await rename(draft, path);
  } catch (error) {
    throw new BadInputError(`${path} cannot be written (${messageOf(error)}); set XDG_CONFIG_HOME to another folder`);
  }
}

export function removeLogin(server: string): Promise<void> {
  return rm(loginPath(server), { force: true });
}
