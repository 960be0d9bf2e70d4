import { z } from "zod";
import { NotFoundError } from "../errors.ts";
import { Gate } from "../gates/gate.ts";
import type { Store } from "./store.ts";
import type { Item, Key } from "./table.ts";

/** A gate holds prompts and a verdict, which outgrow an item, so the item only points at its latest state. */
const GateRow = z.object({ state_key: z.string() });

function gateKey(id: string): Key {
  return { pk: `GATE#${id}`, sk: "-" };
}

function stateOf({ bucket }: Store, item: Item): Promise<Gate> {
  return bucket.getDocument(GateRow.parse(item).state_key, Gate);
}

async function requireItem({ table }: Store, id: string): Promise<Item> {
  const item = await table.get(gateKey(id));
  if (!item) throw new NotFoundError(`There is no gate ${id}`);
  return item;
}

/** Leaves a gate that is already there as it is. */
export async function createGate(store: Store, gate: Gate): Promise<Gate> {
  const state_key = await store.bucket.putDocument("gates", gate);
  return stateOf(store, await store.table.putIfAbsent({ ...gateKey(gate.id), state_key }));
}

export async function getGate(store: Store, id: string): Promise<Gate> {
  return stateOf(store, await requireItem(store, id));
}

/**
 * Applies `change` until it gives null, and returns the gate as it then is. When someone else has changed the gate
 * meanwhile, `change` is given their state and its own answer is dropped, so it must be safe to repeat.
 */
export async function settleGate(
  store: Store,
  id: string,
  change: (gate: Gate) => Promise<Gate | null>,
): Promise<Gate> {
  for (;;) {
    const item = await requireItem(store, id);
    const gate = await stateOf(store, item);
    const changed = await change(gate);
    if (!changed) return gate;
    await store.table.update(gateKey(id), {
      set: ["state_key = :after"],
      condition: "state_key = :before",
      values: { before: item.state_key, after: await store.bucket.putDocument("gates", changed) },
    });
  }
}
