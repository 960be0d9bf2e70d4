import pMap from "p-map";
import { z } from "zod";
import { StampedResult } from "../runs/execution.ts";
import type { Run } from "../runs/run.ts";
import { attemptKey } from "../store/attempts.ts";
import { touchDatasetVersion } from "../store/dataset-versions.ts";
import { listDiagnoses, removeDiagnosis } from "../store/diagnoses.ts";
import { getExecution } from "../store/executions.ts";
import { blankExecution, PRUNED_SLOT } from "../store/pruned.ts";
import { getSlots, updateRun } from "../store/runs.ts";
import type { Store } from "../store/store.ts";

/** The evidence goes before the row that counts it, so that a second try still finds all of it. */
async function pruneExecution(store: Store, run: Run, executionId: number): Promise<void> {
  const { attempts } = await getExecution(store, run, executionId);
  // One more than were counted: a worker may have died between storing an attempt and counting it.
  for (let attempt = 1; attempt <= attempts + 1; attempt++) await store.bucket.delete(attemptKey(executionId, attempt));
  for (const diagnosis of await listDiagnoses(store, executionId)) await removeDiagnosis(store, diagnosis);
  await blankExecution(store, run, executionId);
}

/** Deletes these cases from one run. False when the run is under way or changed meanwhile, and must be tried again. */
export async function pruneRun(store: Store, run: Run, caseIds: ReadonlySet<string>): Promise<boolean> {
  const slots = await getSlots(store, run);
  const ids = slots.flatMap(({ case_id }, index) => (caseIds.has(case_id) ? run.first_execution_id + index : []));
  if (ids.length === 0) return true;
  const { state, epoch, summary_key } = run;
  if (state !== "finished" || !summary_key) return false;
  await pMap(ids, (id) => pruneExecution(store, run, id), { concurrency: 16 });

  const summary = await store.bucket.getDocument(summary_key, z.array(StampedResult));
  const results = summary.filter(({ case_id }) => !caseIds.has(case_id));
  const kept = slots.map((slot) => (caseIds.has(slot.case_id) ? PRUNED_SLOT : slot));
  const pruned = {
    summary_key: await store.bucket.putDocument("summaries", results),
    slots_key: await store.bucket.putDocument("slots", kept),
  };
  // Stored figures from before the cases left would otherwise be current again if they came back.
  await touchDatasetVersion(store, run);
  if (!(await updateRun(store, run.id, pruned, { epoch, summary_key }))) return false;
  if (pruned.summary_key !== summary_key) await store.bucket.delete(summary_key);
  return true;
}
