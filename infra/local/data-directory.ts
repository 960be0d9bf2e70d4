import { realpathSync, statSync } from "node:fs";
import { getDatabasePath } from "./emulator/database-path.ts";
import { localStateDir, removeServerRecord } from "./server-record.ts";

/**
 * Equal through symlinks and after a rename, and different for a copy. The open database's inode cannot be reused, and
 * the directory's inode distinguishes a copy made of hard links.
 */
function getIdentity(dataDir: string): string {
  const stateDir = localStateDir(dataDir);
  const stats = [stateDir, getDatabasePath(stateDir)].map((path) =>
    statSync(path, { bigint: true, throwIfNoEntry: false }),
  );
  return stats.map((each) => `${each?.dev}:${each?.ino}`).join();
}

/** The data directory whose database this process has locked. */
export class HeldDataDirectory {
  readonly #identity: string;
  #path: string;
  #isReleased = false;

  constructor(path: string) {
    this.#path = realpathSync(path);
    this.#identity = getIdentity(path);
  }

  /** The last path at which it was seen. */
  get path(): string {
    return this.#path;
  }

  #isAt(path: string): boolean {
    return getIdentity(path) === this.#identity;
  }

  /** Returns whether `path` is this directory. If so it becomes `this.path`, since the directory may have moved. */
  adoptPath(path: string): boolean {
    if (this.#isReleased || !this.#isAt(path)) return false;
    this.#path = realpathSync(path);
    return true;
  }

  /** Stops accepting guests, at once. */
  async release(): Promise<void> {
    this.#isReleased = true;
    // After a move, the old path may hold another server's record.
    if (this.#isAt(this.#path)) await removeServerRecord(this.#path);
  }
}
