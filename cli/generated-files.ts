import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { localStateDir, prepareLocalStateDir } from "../infra/local/server-record.ts";
import { resolveRealPath } from "../shared/config-files/real-path.ts";
import { messageOf } from "../shared/errors.ts";
import { sha256 } from "../shared/hash.ts";
import type { GlobalOptions } from "./options.ts";
import { notify } from "./output.ts";

/** One empty file for each path and content, so that concurrent commands need no lock. */
function getMarkerPath(dataDir: string, realPath: string, contentHash: string): string {
  return join(localStateDir(dataDir), "generated", sha256(`${realPath}\0${contentHash}`));
}

/** Keeps a report or an export out of the default `--revision`, until someone edits it. */
export function recordGeneratedFile({ data }: GlobalOptions, path: string): void {
  try {
    // Reading a pipe or a terminal, such as /dev/stdout, would block.
    if (!statSync(path).isFile()) return;
    const marker = getMarkerPath(data, resolveRealPath(path), sha256(readFileSync(path)));
    prepareLocalStateDir(data);
    mkdirSync(dirname(marker), { recursive: true });
    writeFileSync(marker, "");
  } catch (error) {
    notify(`warning: ${path} will count in the default --revision (${messageOf(error)})`);
  }
}

export function isGeneratedFile({ data }: GlobalOptions, realPath: string, contentHash: string): boolean {
  return existsSync(getMarkerPath(data, realPath, contentHash));
}
