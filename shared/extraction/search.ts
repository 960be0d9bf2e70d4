import { foldWithOffsets } from "../text/characters.ts";
import type { Identity } from "./extractor.ts";
import { spellerOf, WORD_LETTER } from "./normalisers.ts";

export interface Span {
  start: number;
  end: number;
}

/** A text in standard spelling, without what wrapping and escaping add: white space and backslashes. */
export interface SearchableText {
  original: string;
  folded: string;
  /** Where each folded character starts and ends in the original. */
  starts: Int32Array;
  ends: Int32Array;
}

const BACKSLASH = 0x5c;
const SPACE = /\s/;
const LETTER = new RegExp(WORD_LETTER, "u");
const utf16 = new TextDecoder("utf-16le");

function isLayout(code: number): boolean {
  return code <= 0x20 || code === BACKSLASH || (code >= 0xa0 && SPACE.test(String.fromCharCode(code)));
}

export function withoutLayout(key: string): string {
  return key.replace(/[\s\\\0- ]+/g, "");
}

export function toSearchable(identity: Identity, original: string): SearchableText {
  const { pattern, standardOf } = spellerOf(identity);
  const source = foldWithOffsets(original, { isCaseSensitive: identity.case_sensitive });
  const { text } = source;
  const respellings = Array.from(text.matchAll(pattern), (match) => ({
    start: match.index,
    end: match.index + match[0].length,
    standard: withoutLayout(standardOf(match)),
  }));
  const capacity = respellings.reduce((total, { standard }) => total + standard.length, text.length);
  const codes = new Uint16Array(capacity);
  const starts = new Int32Array(capacity);
  const ends = new Int32Array(capacity);
  let length = 0;
  let position = 0;
  for (const { start, end, standard } of [...respellings, { start: text.length, end: text.length, standard: "" }]) {
    for (; position < start; position++) {
      const code = text.charCodeAt(position);
      if (isLayout(code)) continue;
      codes[length] = code;
      starts[length] = source.starts[position] ?? 0;
      ends[length++] = source.ends[position] ?? 0;
    }
    for (let index = 0; index < standard.length; index++) {
      codes[length] = standard.charCodeAt(index);
      starts[length] = source.starts[start] ?? 0;
      ends[length++] = source.ends[end - 1] ?? 0;
    }
    position = end;
  }
  return { original, folded: utf16.decode(codes.subarray(0, length)), starts, ends };
}

/** The stretch of the original that `length` folded characters from `index` came from. */
export function spanAt(text: SearchableText, index: number, length: number): Span {
  return { start: text.starts[index] ?? 0, end: text.ends[index + length - 1] ?? text.original.length };
}

/** Pages turned into text often run cells and lines together, so a capital after a small letter starts a word. */
export function splitsWord(text: string, offset: number): boolean {
  const before = text.charAt(offset - 1);
  const after = text.charAt(offset);
  if (/^\d\d$/.test(before + after)) return true;
  if (/[a-z]_[a-z]/i.test(text.slice(Math.max(0, offset - 2), offset + 2))) return true;
  const startsCapital = before !== before.toUpperCase() && after !== after.toLowerCase();
  return LETTER.test(before) && LETTER.test(after) && !startsCapital;
}

/** Each place where a normalised name occurs as whole words, in order. */
export function* occurrences(text: SearchableText, key: string): Generator<Span, undefined> {
  const needle = withoutLayout(key);
  let index = needle ? text.folded.indexOf(needle) : -1;
  while (index !== -1) {
    const span = spanAt(text, index, needle.length);
    const isWhole = !splitsWord(text.original, span.start) && !splitsWord(text.original, span.end);
    if (isWhole) yield span;
    index = text.folded.indexOf(needle, index + (isWhole ? needle.length : Math.ceil(needle.length / 16)));
  }
}
