import { Night } from "../nightly/night.ts";
import type { Store } from "./store.ts";
import type { Key } from "./table.ts";

function nightKey(date: string): Key {
  return { pk: "NIGHTS", sk: date };
}

function openKey(date: string): Key {
  return { pk: "OPEN_NIGHTS", sk: date };
}

/** Leaves a night that is already there as it is. The sweep looks after it until `closeNight`. */
export async function openNight({ table }: Store, night: Night): Promise<void> {
  await table.putIfAbsent({ ...nightKey(night.date), ...night, held_until: 0 });
  await table.put({ ...openKey(night.date) });
}

export function closeNight({ table }: Store, date: string): Promise<void> {
  return table.delete(openKey(date));
}

export async function listOpenNights({ table }: Store): Promise<string[]> {
  return (await table.query(openKey("").pk)).map(({ sk }) => sk);
}

/** Null while another worker has it. */
export async function leaseNight({ table }: Store, date: string, until: number): Promise<Night | null> {
  const item = await table.update(nightKey(date), {
    set: ["held_until = :until"],
    condition: "held_until <= :now",
    values: { until, now: Date.now() },
  });
  return item && Night.parse(item);
}

export function saveNight({ table }: Store, night: Night, heldUntil: number): Promise<void> {
  return table.put({ ...nightKey(night.date), ...night, held_until: heldUntil });
}
