import { statSync } from "node:fs";
import { baselinePath, MAX_BASELINE_BYTES, parseBaseline } from "../../shared/baselines/file.ts";
import { readSource } from "../../shared/config-files/disk.ts";
import { BadInputError } from "../../shared/errors.ts";
import { sha256 } from "../../shared/hash.ts";
import { getImportedBaseline, saveImportedBaseline, storeBaseline } from "../../shared/store/baselines.ts";
import type { Store } from "../../shared/store/store.ts";

interface BaselineSource {
  /** Read at each call, since the directory may move. */
  readonly dataDir: string;
  warn(message: string): void;
}

async function importFile(store: Store, path: string, exists: boolean, warn: BaselineSource["warn"]): Promise<void> {
  try {
    const source = exists ? readSource(path, MAX_BASELINE_BYTES) : null;
    const file_hash = source && sha256(source.text);
    if (file_hash === (await getImportedBaseline(store)).file_hash) return;
    const parts = source ? await storeBaseline(store, parseBaseline(source)) : [];
    await saveImportedBaseline(store, { parts, file_hash, fault: null });
  } catch (error) {
    if (!(error instanceof BadInputError)) throw error;
    warn(`warning: ${error.message}`);
    // This matches no file and no absence of one, so whatever comes next is imported.
    await saveImportedBaseline(store, { parts: [], file_hash: "broken", fault: error.message });
  }
}

/** Gives a function that imports the baseline file if it has changed since the last call. A broken one only warns. */
export function watchBaseline(store: Store, source: BaselineSource): () => Promise<void> {
  let seen: string | undefined;
  let imported = Promise.resolve();
  return () => {
    const path = baselinePath(source.dataDir);
    const stats = statSync(path, { throwIfNoEntry: false });
    const signature = `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
    if (signature === seen) return imported;
    seen = signature;
    const importNow = (): Promise<void> =>
      importFile(store, path, stats !== undefined, source.warn).catch((error) => {
        seen = undefined;
        throw error;
      });
    // One at a time, so that a slow import of an older file cannot land last.
    imported = imported.then(importNow, importNow);
    return imported;
  };
}
