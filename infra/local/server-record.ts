import { mkdirSync, writeFileSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { z } from "zod";

/** Left in the data folder by the process that holds it, so that other commands can find its server. */
const ServerRecord = z.object({ format: z.literal(1), url: z.url() });

/** A record may be stale or copied, so the server is asked whether it holds the directory that the record is in. */
export const HOLDER_PATH = "/api/local/holder";
export const HolderRequest = z.object({ data_dir: z.string() });
const Holder = z.object({ url: z.url(), config_dir: z.string() });
export type Holder = z.infer<typeof Holder>;

/** Its response never ends. An embedded stack stays up while a response is open, however long its guest is busy. */
export const KEEP_ALIVE_PATH = "/api/local/keep-alive";

const ANSWER_TIMEOUT_MS = 10_000;

export function localStateDir(dataDir: string): string {
  return join(dataDir, "local");
}

function recordPath(dataDir: string): string {
  return join(localStateDir(dataDir), "server.json");
}

/** The folder may be in any team's repository, so git is told to ignore it. */
export function prepareLocalStateDir(dataDir: string): void {
  mkdirSync(localStateDir(dataDir), { recursive: true, mode: 0o700 });
  writeFileSync(join(localStateDir(dataDir), ".gitignore"), "*\n");
}

export async function writeServerRecord(dataDir: string, url: string): Promise<void> {
  prepareLocalStateDir(dataDir);
  await writeFile(recordPath(dataDir), JSON.stringify({ format: 1, url } satisfies z.infer<typeof ServerRecord>));
}

export function removeServerRecord(dataDir: string): Promise<void> {
  return rm(recordPath(dataDir), { force: true });
}

/** The server that holds the data folder now. Null for a record left by a killed process, or copied with the folder. */
export async function findLocalServer(dataDir: string): Promise<Holder | null> {
  try {
    const { url } = ServerRecord.parse(JSON.parse(await readFile(recordPath(dataDir), "utf8")));
    const response = await fetch(`${url}${HOLDER_PATH}`, {
      method: "POST",
      body: JSON.stringify({ data_dir: resolve(dataDir) }),
      signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS),
    });
    return Holder.parse(await response.json());
  } catch {
    return null;
  }
}
