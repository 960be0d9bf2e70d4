import { mkdirSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { getDatabasePath } from "./database-path.ts";

const SQLITE_BUSY = 5;

/**
 * Opens the one file that holds all three services, so that a crash cuts them all at the same moment. Its exclusive
 * lock is the operating system's and goes with the process. Returns nothing while another process has it.
 */
export function openDatabase(directory: string): DatabaseSync | undefined {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  const database = new DatabaseSync(getDatabasePath(directory));
  try {
    database.exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    database.exec("BEGIN EXCLUSIVE; COMMIT");
    return database;
  } catch (error) {
    database.close();
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
}
