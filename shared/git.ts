import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { lstat, readlink } from "node:fs/promises";
import { join, resolve, sep } from "node:path";
import { promisify } from "node:util";
import { unique } from "./collections.ts";
import { resolveRealPath } from "./config-files/real-path.ts";
import { sha256 } from "./hash.ts";

const SHORT_HASH = 12;
const CHANGES = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"];
/** Each entry of `git status` starts with two status letters and a space. */
const STATUS_WIDTH = 3;

async function git(directory: string, ...args: string[]): Promise<string> {
  const options = { cwd: directory, maxBuffer: Infinity };
  return (await promisify(execFile)("git", ["--no-optional-locks", ...args], options)).stdout;
}

/** Null outside a repository, before its first commit, and where git is not installed. */
export async function gitCommit(directory: string): Promise<string | null> {
  const commit = await git(directory, "rev-parse", "--verify", "HEAD").catch(() => null);
  return commit?.trim() ?? null;
}

async function fingerprint(path: string): Promise<string> {
  const stats = await lstat(path).catch(() => null);
  if (stats?.isSymbolicLink()) return `link ${await readlink(path)}`;
  if (existsSync(join(path, ".git"))) return `repository ${await gitRevision(path)}`;
  if (!stats?.isFile()) return "absent";
  const hash = createHash("sha256");
  for await (const bytes of createReadStream(path)) hash.update(bytes);
  return hash.digest("hex");
}

/**
 * The short commit, then `+` and a hash when the repository has uncommitted changes. Untracked files count, and staging
 * does not.
 *
 * @param except Files and directories that do not count.
 * @param isGenerated Given a changed file's real path and SHA-256; a file for which it is true does not count.
 */
export async function gitRevision(
  directory: string,
  except: readonly string[] = [],
  isGenerated: (path: string, contentHash: string) => boolean = () => false,
): Promise<string | null> {
  const commit = (await gitCommit(directory))?.slice(0, SHORT_HASH);
  if (!commit) return null;
  const root = resolve(resolveRealPath(directory), (await git(directory, "rev-parse", "--show-cdup")).trim());
  const entries = (await git(root, ...CHANGES)).split("\0").filter(Boolean);
  const excluded = except.flatMap((path) => [resolve(path), resolveRealPath(path)]);
  const changed = unique(entries.map((entry) => entry.slice(STATUS_WIDTH)))
    .filter((name) => !excluded.some((path) => `${join(root, name)}${sep}`.startsWith(`${path}${sep}`)))
    .sort();
  let changes = "";
  for (const name of changed) {
    const content = await fingerprint(join(root, name));
    if (!isGenerated(join(root, name), content)) changes += `${name}\0${content}\0`;
  }
  return changes ? `${commit}+${sha256(changes).slice(0, SHORT_HASH)}` : commit;
}
