import { z } from "zod";
import { parseAt } from "../config-files/source.ts";
import { contentHash } from "../hash.ts";
import { addDiagnosis, fingerprintOf, listDiagnosisRows, removeDiagnosis } from "../store/diagnoses.ts";
import type { Store } from "../store/store.ts";
import { Diagnosis } from "./diagnosis.ts";
import { executionFinder } from "./match.ts";

const STAMP_FIX = "write it as 2026-01-31T09:00:00Z, or remove it";

/** A time with no zone is taken as UTC, so that a file sorts the same on every machine. */
const Stamp = z
  .string(STAMP_FIX)
  .regex(/^\d{4}-\d\d-\d\d/, STAMP_FIX)
  .transform((stamp) => new Date(/[T ][\d:.]+$/.test(stamp) ? `${stamp}Z` : stamp))
  .pipe(z.date(STAMP_FIX));

const DiagnosisFile = z.looseObject({
  diagnosis_id: z.string().nullish(),
  created_at: Stamp.nullish(),
  execution_id: z.union([z.string(), z.number()]).nullish(),
});

/** A file's content as an unattached diagnosis. Throws BadInputError, naming the file and the field. */
export function diagnosisOfFile(content: unknown, file: { path: string; name: string; modified: Date }): Diagnosis {
  const fields = parseAt(DiagnosisFile, content, file.path);
  const diagnosis = {
    ...fields,
    diagnosis_id: fields.diagnosis_id ?? contentHash(fields).slice(0, 32),
    created_at: (fields.created_at ?? file.modified).toISOString(),
    execution_id: null,
    imported: { file: file.name, execution_id: fields.execution_id?.toString() ?? null },
  };
  return parseAt(Diagnosis, diagnosis, file.path);
}

/** Safe to repeat: one that is attached is left alone, and one that is not gets another look. */
export async function importDiagnoses(store: Store, diagnoses: Diagnosis[]): Promise<void> {
  const rows = await listDiagnosisRows(store);
  const attached = new Set(rows.attached.map(({ fingerprint }) => fingerprint));
  const unattached = new Set(rows.unattached.map(({ fingerprint }) => fingerprint));
  const findExecution = await executionFinder(store);
  for (const diagnosis of diagnoses) {
    const fingerprint = fingerprintOf(diagnosis);
    const execution_id = attached.has(fingerprint) ? null : await findExecution(diagnosis);
    if (execution_id !== null) {
      await addDiagnosis(store, { ...diagnosis, execution_id });
      attached.add(fingerprint);
    }
    if (attached.has(fingerprint)) {
      if (unattached.delete(fingerprint)) await removeDiagnosis(store, diagnosis);
    } else if (!unattached.has(fingerprint)) {
      await addDiagnosis(store, diagnosis);
      unattached.add(fingerprint);
    }
  }
}
