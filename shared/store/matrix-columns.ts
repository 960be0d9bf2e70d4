import { z } from "zod";
import type { Store } from "./store.ts";
import { type Key, sortKey } from "./table.ts";

interface Column {
  dataset: string;
  version: number;
  /** Changes with the version's runs, and with the labels. */
  stamp: string;
}

const Pointer = z.object({ stamp: z.string(), key: z.string() });

function columnKey({ dataset, version }: Column): Key {
  return { pk: `MATRIX_COLUMNS#${dataset}`, sk: sortKey(version) };
}

/** Where the column is in the bucket; null unless it was stored under the same stamp. */
export async function findColumnKey({ table }: Store, column: Column): Promise<string | null> {
  const pointer = Pointer.nullable().parse(await table.get(columnKey(column)));
  return pointer?.stamp === column.stamp ? pointer.key : null;
}

export function saveColumnKey({ table }: Store, column: Column, key: string): Promise<void> {
  return table.put({ ...columnKey(column), stamp: column.stamp, key });
}
