import { memoize } from "../../shared/collections.ts";
import { isJsonObject, type JsonObject, type JsonValue } from "../../shared/extraction/json.ts";
import { sum } from "../../shared/numbers.ts";

/** Ids, names and enum values are never cut. */
const SMALL_BYTES = 200;
/** Text over this yields to other fields, and an item of a list under it goes to the next page whole. */
const LARGE_BYTES = 10_000;
/** So short a list is treated as an object: a long article must not push the prompt beside it to the last page. */
const FEW_ITEMS = 2;

type Collection = JsonValue[] | JsonObject;
type Entry = [key: string | number, item: JsonValue];

/** What is left of the text, list or object at `path`, after `offset` characters, items or keys. */
export type Part = { path: (string | number)[]; offset: number; value: JsonValue };

interface Cut {
  head: JsonValue;
  rest: Part[];
}

interface Room {
  bytes: number;
  /** Nothing else is on the page, so the first item goes on it even if that costs the item some of its keys. */
  isWholePage?: boolean;
}

const fieldsOf = memoize((object: JsonObject) => Object.entries(object));

/**
 * The UTF-8 size of the value's JSON, taking any text over `longest` as empty. Counting stops once it is past `limit`,
 * which keeps paging linear.
 */
export function sizeOf(value: JsonValue, limit: number, longest = Number.POSITIVE_INFINITY): number {
  if (typeof value === "string" && value.length > longest) return 2;
  if (typeof value === "string" && value.length > limit) return value.length + 2;
  if (typeof value !== "object" || value === null) return Buffer.byteLength(JSON.stringify(value));
  let size = 2;
  for (const [key, child] of Array.isArray(value) ? value.entries() : fieldsOf(value)) {
    if (size > limit) break;
    size += labelSize(key) + sizeOf(child, limit - size, longest);
  }
  return size;
}

function labelSize(key: string | number): number {
  return typeof key === "string" ? Buffer.byteLength(JSON.stringify(key)) + 2 : 1;
}

/** The size of the value with its long text and lists emptied. */
function outlineSize(value: JsonValue, limit: number): number {
  const size = sizeOf(value, SMALL_BYTES);
  if (size <= SMALL_BYTES) return size;
  let outline = 2;
  for (const [key, child] of isJsonObject(value) ? fieldsOf(value) : []) {
    if (outline > limit) break;
    outline += labelSize(key) + outlineSize(child, limit - outline);
  }
  return outline;
}

function cutText({ path, offset }: Part, text: string, bytes: number): Cut {
  let head = text.slice(0, Math.max(0, bytes));
  for (let size = sizeOf(head, bytes); head && size > bytes; size = sizeOf(head, bytes)) {
    head = head.slice(0, Math.floor((head.length * bytes) / size));
  }
  head = head.replace(/[\uD800-\uDBFF]$/, "");
  return { head, rest: [{ path, offset: offset + head.length, value: text.slice(head.length) }] };
}

function entriesOf(value: Collection, offset: number): Entry[] {
  return Array.isArray(value) ? value.map((item, index) => [offset + index, item]) : Object.entries(value);
}

function shapedLike(value: Collection, entries: Entry[]): Collection {
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/** Whole items while they fit, and the start of the next if it is large. */
function cutInOrder({ path, offset }: Part, value: Collection, room: Room): Cut {
  const entries = entriesOf(value, offset);
  const kept: Entry[] = [];
  const rest: Part[] = [];
  let left = room.bytes - 2;
  for (const [key, item] of entries) {
    left -= labelSize(key);
    const size = sizeOf(item, Math.max(left, LARGE_BYTES));
    if (size <= left) {
      kept.push([key, item]);
      left -= size;
      continue;
    }
    const isWholePage = room.isWholePage && kept.length === 0;
    if (isWholePage || (size > LARGE_BYTES && outlineSize(item, left) <= left)) {
      const start = cut({ path: [...path, key], offset: 0, value: item }, { bytes: left, isWholePage });
      kept.push([key, start.head]);
      rest.push(...start.rest);
    }
    break;
  }
  if (kept.length < entries.length) {
    rest.push({ path, offset: offset + kept.length, value: shapedLike(value, entries.slice(kept.length)) });
  }
  return { head: shapedLike(value, kept), rest };
}

/**
 * Every field stays, at least in outline; null when even that is too large. Earlier fields are served first: whole,
 * or else all but their long text. What is then left goes to those that were cut.
 */
function cutEachField({ path, offset }: Part, value: Collection, bytes: number): Cut | null {
  const fields = entriesOf(value, offset).map(([key, item]) => ({ key, item, share: outlineSize(item, bytes) }));
  let spare = bytes - 2 - sum(fields.map(({ key, share }) => labelSize(key) + share));
  if (spare < 0) return null;
  for (const field of fields) {
    const most = field.share + spare;
    const sizes = [sizeOf(field.item, most), sizeOf(field.item, most, LARGE_BYTES)];
    field.share = Math.max(field.share, sizes.find((size) => size <= most) ?? 0);
    spare = most - field.share;
  }
  const rest: Part[] = [];
  const heads = fields.map(({ key, item, share }): Entry => {
    const start = cut({ path: [...path, key], offset: 0, value: item }, { bytes: share + spare });
    spare += share - sizeOf(start.head, bytes);
    rest.push(...start.rest);
    return [key, start.head];
  });
  return { head: shapedLike(value, heads), rest };
}

/** Splits a value into a head of the same shape that fits the room, and the parts that complete it, in order. */
export function cut(part: Part, room: Room): Cut {
  const { value } = part;
  const { bytes } = room;
  if (sizeOf(value, bytes) <= bytes) return { head: value, rest: [] };
  if (typeof value === "string") return cutText(part, value, bytes);
  if (typeof value !== "object" || value === null) return { head: value, rest: [] };
  const hasFields = !Array.isArray(value) || value.length <= FEW_ITEMS;
  return (hasFields && cutEachField(part, value, bytes)) || cutInOrder(part, value, room);
}
