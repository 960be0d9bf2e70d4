import { isDeepStrictEqual } from "node:util";
import { recordAudit } from "../store/audit.ts";
import { getImportedBaseline, saveImportedBaseline, storeBaseline } from "../store/baselines.ts";
import type { Store } from "../store/store.ts";
import type { Baseline } from "./baseline.ts";

/** Makes it the server's baseline, in place of the whole of the last one. False when it already was. */
export async function importBaseline(store: Store, baseline: Baseline, caller: string): Promise<boolean> {
  const [before, parts] = await Promise.all([getImportedBaseline(store), storeBaseline(store, baseline)]);
  if (isDeepStrictEqual(parts, before.parts) && !before.fault) return false;
  await recordAudit(store, { action: "evaluation.baseline_imported", caller, details: { parts } });
  await saveImportedBaseline(store, { ...before, parts, fault: null });
  return true;
}
