import type { z } from "zod";
import type { Placed } from "../datasets/sync.ts";
import { describeIssue, messageOf } from "../errors.ts";
import { describeLossyNumber, findLossyNumbers, type JsonReviver } from "../lossless-json.ts";
import { countNewlines, faultAt, MAX_FILE_BYTES, MEGABYTE, PLAIN_MESSAGES, refuseOversized } from "./source.ts";

/** One object of a JSON list, as it is written. */
export interface ListEntry {
  json: string;
  line: number;
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

/** The offset past the object that opens at `start`, or -1 when the text ends first. */
function endOfObject(text: string, start: number): number {
  for (let at = start, depth = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = closingQuote(text, at);
    else if (character === "{") depth++;
    else if (character === "}" && --depth === 0) return at + 1;
  }
  return -1;
}

/** `next` is the character after the gap, if the file has one. */
function requirePunctuation(gap: string, expected: string, next: string, path: string, line: number): void {
  if (gap.replace(/\s+/g, "") === expected) return;
  const place = `${path}:${line + countNewlines(gap.slice(0, gap.length - gap.trimStart().length))}`;
  if (gap.replace(/\s+/g, "") === ",]") throw faultAt(place, "a comma follows the last entry; remove it");
  const seen = gap.trim() || next;
  const found = seen ? JSON.stringify(seen.slice(0, 20)) : "the end";
  throw faultAt(place, `expected "${expected}" but found ${found}; the file must be a JSON list, [{...}, {...}]`);
}

/**
 * Splits a JSON list of objects without parsing it whole. A large dataset is then never in memory twice, a fault has
 * a line, and an edit can leave the other entries as they were written. `gap` is what stands before an entry, and what
 * stands after the last one is returned.
 */
export function* splitJsonList(path: string, chunks: Iterable<string>): Generator<ListEntry & { gap: string }, string> {
  let rest = "";
  let isFirst = true;
  let line = 1;
  for (const chunk of chunks) {
    rest += chunk;
    for (let start = rest.indexOf("{"); start !== -1; start = rest.indexOf("{")) {
      const gap = rest.slice(0, start);
      requirePunctuation(gap, isFirst ? "[" : ",", "{", path, line);
      const end = endOfObject(rest, start);
      if (end === -1) break;
      const entry = { gap, json: rest.slice(start, end), line: line + countNewlines(gap) };
      yield entry;
      line = entry.line + countNewlines(entry.json);
      isFirst = false;
      rest = rest.slice(end);
    }
    if (rest.length > MAX_FILE_BYTES) {
      throw faultAt(`${path}:${line}`, `the next entry is larger than ${MAX_FILE_BYTES / MEGABYTE} MB; shorten it`);
    }
  }
  if (rest.includes("{")) {
    const place = `${path}:${line + countNewlines(rest.slice(0, rest.indexOf("{")))}`;
    throw faultAt(place, "not valid JSON (this entry never ends); check its quotes and braces");
  }
  requirePunctuation(rest, isFirst ? "[]" : "]", "", path, line);
  return rest;
}

/** Refuses the first number in `entry` that a double cannot hold, among those whose path `isRelevant` accepts. */
export function refuseLossyNumbers(
  path: string,
  { json, line }: ListEntry,
  isRelevant: (fieldPath: string[]) => boolean,
): void {
  const number = findLossyNumbers(json).find((each) => isRelevant(each.path));
  if (!number) return;
  const offset = json.search(new RegExp(`${RegExp.escape(number.source)}\\s*[,\\]}]`));
  throw faultAt(`${path}:${line + countNewlines(json.slice(0, offset))}`, describeLossyNumber(number));
}

/** Parses JSON that starts on `line` of a file. */
export function parseJson<Schema extends z.ZodType>(
  path: string,
  { json, line }: ListEntry,
  schema: Schema,
  reviver?: JsonReviver,
): Placed<z.output<Schema>> {
  let raw: unknown;
  try {
    raw = JSON.parse(json);
  } catch (error) {
    const [cause, position] = messageOf(error).split(/(?: in JSON)? at position (\d+)/);
    const place = `${path}:${line + countNewlines(json.slice(0, Number(position ?? 0)))}`;
    throw faultAt(place, `not valid JSON (${cause}); check its commas, quotes and backslashes`);
  }
  const place = `${path}:${line}`;
  refuseOversized(raw, place);
  // A reviver recurses, so it runs only once the depth is checked.
  const parsed = schema.safeParse(reviver ? JSON.parse(json, reviver) : raw, PLAIN_MESSAGES);
  if (parsed.success) return { value: parsed.data, place };
  const issuePath = parsed.error.issues[0]?.path.join(".");
  refuseLossyNumbers(path, { json, line }, (fieldPath) => fieldPath.join(".") === issuePath);
  throw faultAt(place, describeIssue(parsed.error));
}

export function parseJsonList<Schema extends z.ZodType>(
  path: string,
  chunks: Iterable<string>,
  schema: Schema,
): Placed<z.output<Schema>>[] {
  return Array.from(splitJsonList(path, chunks), (entry) => parseJson(path, entry, schema));
}
