import type { DatabaseSync } from "node:sqlite";
import { Readable } from "node:stream";
import { TABLE } from "../../resources.ts";

export type Callback = (error: Error | null, value?: unknown) => void;
type Item = Record<string, { N?: string } | undefined>;

interface Range {
  gt?: string;
  gte?: string;
  lt?: string;
  lte?: string;
  reverse?: boolean;
  limit?: number;
}

/** The part of LevelDB's interface through which dynalite keeps a table's items. */
interface ItemStore {
  get(key: string, done: Callback): void;
  put(key: string, item: Item, done: Callback): void;
  del(key: string, done: Callback): void;
  lock(key: string, run: (release: (done: Callback) => Callback) => void): void;
  createValueStream(range: Range): Readable;
}

const PAGE_ROWS = 100;
const EXPIRY_INTERVAL_MS = 3_600_000;
/** dynalite's keys are printable ASCII, so this sorts before any character of theirs. */
const LOWEST = " ";
const HIGHEST = "\x7f";

export function itemStore(database: DatabaseSync): ItemStore {
  database.exec(`
    CREATE TABLE IF NOT EXISTS items (key TEXT PRIMARY KEY, expires_at REAL, item TEXT NOT NULL);
    CREATE INDEX IF NOT EXISTS expiring_items ON items (expires_at) WHERE expires_at IS NOT NULL`);
  const select = database.prepare("SELECT item FROM items WHERE key = ?");
  const upsert = database.prepare(
    "INSERT INTO items VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET expires_at = excluded.expires_at, item = excluded.item",
  );
  const remove = database.prepare("DELETE FROM items WHERE key = ?");
  const itemsIn = rangeReader(database);
  expireRegularly(database);

  return {
    get(key, done) {
      const row = select.get(key);
      done(null, row && JSON.parse(row.item as string));
    },
    put(key, item, done) {
      upsert.run(key, item[TABLE.ttlAttribute]?.N ?? null, JSON.stringify(item));
      done(null);
    },
    del(key, done) {
      remove.run(key);
      done(null);
    },
    // Reads and writes are synchronous, so nothing can come between a condition and its write.
    lock: (_key, run) => run((done) => done),
    createValueStream: (range) => Readable.from(itemsIn(range)),
  };
}

function rangeReader(database: DatabaseSync): (range: Range) => Generator<Item> {
  const between = "SELECT key, item FROM items WHERE key >= ? AND key < ? ORDER BY key";
  const ascending = database.prepare(`${between} LIMIT ?`);
  const descending = database.prepare(`${between} DESC LIMIT ?`);

  return function* ({ gt, gte, lt, lte, reverse, limit = -1 }) {
    let from = gt === undefined ? (gte ?? "") : gt + LOWEST;
    let before = lte === undefined ? (lt ?? HIGHEST) : lte + LOWEST;
    for (let left = limit < 0 ? Infinity : limit; left > 0; left -= PAGE_ROWS) {
      const rows = (reverse ? descending : ascending).all(from, before, Math.min(left, PAGE_ROWS));
      for (const row of rows) yield JSON.parse(row.item as string);
      const lastKey = rows[PAGE_ROWS - 1]?.key as string | undefined;
      if (lastKey === undefined) return;
      if (reverse) before = lastKey;
      else from = lastKey + LOWEST;
    }
  };
}

/** Like DynamoDB's, this expiry is late: a reader can still meet an expired item. */
function expireRegularly(database: DatabaseSync): void {
  const expire = (): void => database.exec("DELETE FROM items WHERE expires_at < unixepoch()");
  expire();
  setInterval(expire, EXPIRY_INTERVAL_MS);
}
