import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { preserveLossyNumber } from "../lossless-json.ts";
import { parseJson, splitJsonList } from "./json-list.ts";
import { type SourceFile, withLinesLike } from "./source.ts";
import type { Fields } from "./yaml-edit.ts";

const Entry = z.looseObject({});

/** Gives a JSON list the entries that `change` returns. Those that it passes through keep their exact text. */
export function editJsonList({ path, text }: SourceFile, change: (entries: Fields[]) => Fields[]): string {
  const entries = [...splitJsonList(path, [text])];
  const written = new Map(
    entries.map((entry) => [parseJson(path, entry, Entry, preserveLossyNumber).value, entry.json]),
  );
  const after = change([...written.keys()]);
  if (isDeepStrictEqual(after, [...written.keys()])) return text;

  const indent = /^\s*\[\r?\n([ \t]+)\{/.exec(text)?.[1] ?? "  ";
  const lineBreak = withLinesLike(text, "\n");
  const lines = after.map(
    (entry) => written.get(entry) ?? JSON.stringify(entry, null, indent).replaceAll("\n", lineBreak + indent),
  );
  if (lines.length === 0) return `[]${lineBreak}`;
  return `[${lineBreak}${indent}${lines.join(`,${lineBreak}${indent}`)}${lineBreak}]${lineBreak}`;
}
