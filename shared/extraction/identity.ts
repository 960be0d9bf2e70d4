import { type Extractor, type Identity, TEMPLATE_FIELD } from "./extractor.ts";
import { isJsonObject, type JsonObject, type JsonValue } from "./json.ts";
import { normalise, pathSegments, rewrite } from "./normalisers.ts";

/** A label or a model's item, as the identity rules see it. */
export interface Identified {
  /** As it was written, for showing. */
  name: string;
  /** The normalised name. Items with the same key are duplicates. */
  key: string;
  /** Everything that it answers to, its key included. */
  keys: Set<string>;
}

/** What models write in a field that they have nothing for. */
const NO_VALUE = /^(?:null|none|n\/a|unknown)$/i;

function fieldText(item: JsonObject, field: string): string {
  const value = item[field];
  const text = typeof value === "string" || typeof value === "number" ? String(value).trim() : "";
  return field !== "value" && NO_VALUE.test(text) ? "" : text;
}

/** Empty unless the item has every field of the form. */
function fill(form: string, item: JsonObject): string {
  if (!form.includes("{")) return fieldText(item, form);
  let complete = true;
  const text = form.replace(TEMPLATE_FIELD, (_, field: string) => {
    const value = fieldText(item, field);
    complete &&= value !== "";
    return value;
  });
  return complete ? text : "";
}

/** Models often repeat one piece of a path in the other: a task's name in its path, or a hive in its key. */
function joinPath(head: string, tail: string): string {
  const enclosed = (path: string): string => `\\${pathSegments(path.toLowerCase()).join("\\")}\\`;
  if (enclosed(head).endsWith(enclosed(tail))) return head;
  if (enclosed(tail).startsWith(enclosed(head))) return tail;
  return head.endsWith("\\") ? head + tail : `${head}\\${tail}`;
}

function namesIn(form: string, item: JsonObject): string[] {
  const name = fill(form, item);
  if (!name) return [];
  const pieces = form.split("\\").map((piece) => (piece.includes("{") ? fill(piece, item) : piece));
  return form.includes("\\") ? [pieces.reduce(joinPath), name] : [name];
}

/** An item that fills no form is named by its JSON, so it shows as the extra that it is. */
export function namesOf(identity: Identity, item: JsonValue): [string, ...string[]] {
  if (typeof item === "string") return [item];
  const filled = isJsonObject(item) ? identity.forms.flatMap((form) => namesIn(form, item)) : [];
  const [name = JSON.stringify(item), ...others] = new Set(filled);
  return [name, ...others];
}

export function identify({ identity }: Extractor, item: JsonValue): Identified {
  const [name, ...others] = namesOf(identity, item);
  const key = normalise(identity, name);
  const full = [key, ...others.map((other) => normalise(identity, other))];
  const short = identity.short_names.flatMap((normaliser) => full.map((text) => rewrite(text, normaliser)));
  return { name, key, keys: new Set([...full, ...short]) };
}

/** One entry for each key, under its first name, answering to all that its duplicates do. */
export function distinct(items: readonly Identified[]): Identified[] {
  const byKey = new Map<string, Identified>();
  for (const item of items) {
    const first = byKey.get(item.key);
    if (first) for (const key of item.keys) first.keys.add(key);
    else byKey.set(item.key, { ...item, keys: new Set(item.keys) });
  }
  return [...byKey.values()];
}

/** Whether one would be scored as a match for the other. */
export function isSameItem(extractor: Extractor, a: JsonValue, b: JsonValue): boolean {
  const [first, second] = [identify(extractor, a), identify(extractor, b)];
  return first.keys.has(second.key) || second.keys.has(first.key);
}
