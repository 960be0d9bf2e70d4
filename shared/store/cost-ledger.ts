import { z } from "zod";
import { CostCap } from "../runs/run.ts";
import type { Store } from "./store.ts";
import type { Key } from "./table.ts";

/** The most that one call in flight can cost. If its worker dies it is never given back, which errs high. */
export const CostHold = z.object({ cap: CostCap, name: z.string(), usd: z.number() });
export type CostHold = z.infer<typeof CostHold>;

const HOLD_PREFIX = "hold_";

/** A ledger never expires, since a run can be resumed under its cap at any time. */
function ledgerKey({ ledger }: CostCap): Key {
  return { pk: `COST_LEDGER#${ledger}`, sk: "-" };
}

/** `busy`: there may be room once the calls in flight have settled. */
export async function holdCost({ table }: Store, hold: CostHold, until: number): Promise<"held" | "busy" | "spent"> {
  const room = hold.cap.max_usd - hold.usd;
  if (room < 0) return "spent";
  const held = await table.update(ledgerKey(hold.cap), {
    set: [`#${HOLD_PREFIX}${hold.name} = :until`],
    add: ["#committed :usd"],
    condition: "attribute_not_exists(#committed) OR #committed <= :room",
    values: { until, usd: hold.usd, room },
  });
  if (held) return "held";
  const ledger = await table.get(ledgerKey(hold.cap));
  const inFlight = Object.entries(ledger ?? {}).some(
    ([name, end]) => name.startsWith(HOLD_PREFIX) && Number(end) > Date.now(),
  );
  return inFlight || Number(ledger?.committed) <= room ? "busy" : "spent";
}

/** Counts these holds as spent in full, and no longer as in flight. A name that holds nothing is passed over. */
export async function writeOffHolds({ table }: Store, cap: CostCap, names: string[]): Promise<void> {
  await table.update(ledgerKey(cap), { remove: names.map((name) => `#${HOLD_PREFIX}${name}`) });
}

export async function settleCost({ table }: Store, hold: CostHold, spentUsd: number): Promise<void> {
  await table.update(ledgerKey(hold.cap), {
    remove: [`#${HOLD_PREFIX}${hold.name}`],
    add: ["#committed :change"],
    condition: `attribute_exists(#${HOLD_PREFIX}${hold.name})`,
    values: { change: spentUsd - hold.usd },
  });
}
