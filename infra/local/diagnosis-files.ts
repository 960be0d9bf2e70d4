import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { listFolder, readSource } from "../../shared/config-files/disk.ts";
import { parseJson } from "../../shared/config-files/json-list.ts";
import { MEGABYTE } from "../../shared/config-files/source.ts";
import { messageOf } from "../../shared/errors.ts";
import type { Store } from "../../shared/store/store.ts";

const MAX_FILE_BYTES = 2 * MEGABYTE;

/** Imports `<dataDir>/diagnoses/*.json`. Whatever goes wrong is a warning, so that no file can stop a start. */
export async function importDiagnosisFiles(
  store: Store,
  dataDir: string,
  warn: (message: string) => void,
): Promise<void> {
  try {
    const paths = listFolder(join(dataDir, "diagnoses")).filter((path) => /\.json$/i.test(path));
    if (paths.length === 0) return;
    const { diagnosisOfFile, importDiagnoses } = await import("../../shared/diagnosis/import.ts");
    const diagnoses = paths.flatMap((path) => {
      try {
        const { value } = parseJson(path, { json: readSource(path, MAX_FILE_BYTES).text, line: 1 }, z.unknown());
        return [diagnosisOfFile(value, { path, name: basename(path), modified: statSync(path).mtime })];
      } catch (error) {
        warn(`warning: not imported: ${messageOf(error)}`);
        return [];
      }
    });
    await importDiagnoses(store, diagnoses);
  } catch (error) {
    warn(`warning: diagnoses were not imported: ${messageOf(error)}`);
  }
}
