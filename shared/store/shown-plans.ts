import { z } from "zod";
import { expiresInDays, type Store } from "./store.ts";
import type { Key } from "./table.ts";

const ShownPlan = z.object({ plan_hash: z.string() }).nullable();

const RETENTION_DAYS = 7;

function buildShownPlanKey(requestHash: string): Key {
  return { pk: `SHOWN_PLAN#${requestHash}`, sk: "-" };
}

/** The hash of the plan that was last shown for a request. */
export async function findShownPlan({ table }: Store, requestHash: string): Promise<string | undefined> {
  return ShownPlan.parse(await table.get(buildShownPlanKey(requestHash)))?.plan_hash;
}

export function saveShownPlan({ table }: Store, requestHash: string, planHash: string): Promise<void> {
  return table.put({
    ...buildShownPlanKey(requestHash),
    plan_hash: planHash,
    expires_at: expiresInDays(RETENTION_DAYS),
  });
}
