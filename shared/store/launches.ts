import { z } from "zod";
import { sha256 } from "../hash.ts";
import { Run } from "../runs/run.ts";
import { expiresInDays, type Store } from "./store.ts";
import type { Key } from "./table.ts";

/** What an idempotency key first launched. It holds whole runs, so that a retry can finish creating them. */
const Launch = z.object({ request_hash: z.string(), runs: z.array(Run) });
type Launch = z.infer<typeof Launch>;

const KEPT_DAYS = 7;

function launchKey(key: string): Key {
  return { pk: `LAUNCH#${sha256(key)}`, sk: "-" };
}

export async function findLaunch({ table }: Store, key: string): Promise<Launch | null> {
  const item = await table.get(launchKey(key));
  return item && Launch.parse(item);
}

/** Returns the launch that holds the key: this one, or one that came first. */
export async function claimLaunch({ table }: Store, key: string, launch: Launch): Promise<Launch> {
  return Launch.parse(await table.putIfAbsent({ ...launchKey(key), ...launch, expires_at: expiresInDays(KEPT_DAYS) }));
}
