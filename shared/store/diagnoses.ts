import { z } from "zod";
import { Diagnosis } from "../diagnosis/diagnosis.ts";
import { contentHash } from "../hash.ts";
import type { Store } from "./store.ts";
import { type Key, sortKey } from "./table.ts";

const PARTITION = "DIAGNOSES";
/** No execution has this id, so it holds the diagnoses that belong to none. */
const UNATTACHED = 0;
const PAGE_ROWS = 25;

const Row = z.object({ execution_id: z.int(), fingerprint: z.string(), path: z.string() });
type Row = z.infer<typeof Row>;

/** The same for one diagnosis wherever it is attached, and whatever its file's name or age. */
export function fingerprintOf({ execution_id: _id, imported: _file, created_at: _at, ...content }: Diagnosis): string {
  return contentHash(content).slice(0, 32);
}

function placeOf(diagnosis: Diagnosis): { key: Key; row: Row } {
  const execution_id = diagnosis.execution_id ?? UNATTACHED;
  const fingerprint = fingerprintOf(diagnosis);
  return {
    key: { pk: PARTITION, sk: `${sortKey(execution_id)}#${fingerprint}` },
    row: { execution_id, fingerprint, path: `diagnoses/${execution_id}/${fingerprint}.json.gz` },
  };
}

/** Returns the object's key. The row is written last, so no reader sees half a diagnosis. */
export async function addDiagnosis({ bucket, table }: Store, diagnosis: Diagnosis): Promise<string> {
  const { key, row } = placeOf(diagnosis);
  await bucket.createRecord(row.path, diagnosis);
  await table.put({ ...key, ...row });
  return row.path;
}

/** Tries both halves, since either one gone is enough to hide the diagnosis. */
export async function removeDiagnosis({ bucket, table }: Store, diagnosis: Diagnosis): Promise<void> {
  const { key, row } = placeOf(diagnosis);
  await table.delete(key).finally(() => bucket.delete(row.path));
}

async function rowsOf({ table }: Store, executionId: number): Promise<Row[]> {
  const rows: Row[] = [];
  for (let after = sortKey(executionId); ;) {
    const items = await table.query(PARTITION, { after, limit: PAGE_ROWS });
    const own = items.filter((item) => item.execution_id === executionId);
    rows.push(...own.map((item) => Row.parse(item)));
    if (own.length < PAGE_ROWS) return rows;
    after = own.at(-1)?.sk ?? after;
  }
}

/** Newest first. Null lists the imported ones that match no execution. */
export async function listDiagnoses(store: Store, executionId: number | null): Promise<Diagnosis[]> {
  const rows = await rowsOf(store, executionId ?? UNATTACHED);
  const found = await Promise.all(rows.map(({ path }) => store.bucket.getRecord(path, Diagnosis)));
  return found.filter((each) => each !== null).sort((a, b) => Date.parse(b.created_at) - Date.parse(a.created_at));
}

/** Every diagnosis, without its content. */
export async function listDiagnosisRows({ table }: Store): Promise<{ attached: Row[]; unattached: Row[] }> {
  const rows = (await table.query(PARTITION)).map((item) => Row.parse(item));
  return {
    attached: rows.filter(({ execution_id }) => execution_id !== UNATTACHED),
    unattached: rows.filter(({ execution_id }) => execution_id === UNATTACHED),
  };
}

/** By execution id, from the id `since` on. */
export async function countDiagnoses({ table }: Store, since = 1): Promise<Record<string, number>> {
  const counts: Record<string, number> = {};
  for (const item of await table.query(PARTITION, { after: sortKey(since) })) {
    const { execution_id } = Row.parse(item);
    counts[execution_id] = (counts[execution_id] ?? 0) + 1;
  }
  return counts;
}
