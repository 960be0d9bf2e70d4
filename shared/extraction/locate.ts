import type { Extractor, Identity } from "./extractor.ts";
import { identify } from "./identity.ts";
import type { JsonValue } from "./json.ts";
import { collapseSpace, foldText } from "./normalisers.ts";
import { occurrences, type SearchableText, type Span, toSearchable } from "./search.ts";

const MAX_SPLITS = 8;
const PASSAGE_MARGIN = 120;
const MAX_PASSAGE_CORE = 600;

function distance(a: Span, b: Span): number {
  return Math.max(a.start - b.end, b.start - a.end);
}

/** Both lists are in text order, so one walk finds the nearest two that do not overlap. */
function closestPair(first: readonly Span[], second: readonly Span[], within: number): Span[] {
  let closest: Span[] = [];
  let limit = within;
  let next = 0;
  for (const span of first) {
    while ((second[next]?.start ?? Infinity) < span.start) next++;
    for (const other of second.slice(Math.max(0, next - 1), next + 2)) {
      const gap = distance(span, other);
      if (gap < 0 || gap > limit) continue;
      closest = span.start < other.start ? [span, other] : [other, span];
      limit = gap - 1;
    }
  }
  return closest;
}

function locateParts(identity: Identity, text: SearchableText, key: string): Span[] {
  if (!identity.parts) return [];
  const { separator, within = Infinity, optional_suffix = "" } = identity.parts;
  const suffix = foldText(identity, optional_suffix);
  const find = (part: string): Span[] => {
    const whole = [...occurrences(text, part)];
    if (whole.length > 0 || !suffix || !part.endsWith(suffix)) return whole;
    return [...occurrences(text, part.slice(0, -suffix.length))];
  };
  const pieces = key.split(foldText(identity, separator));
  for (let cut = pieces.length - 1; cut >= Math.max(1, pieces.length - MAX_SPLITS); cut--) {
    const tails = find(pieces.slice(cut).join(separator).trim());
    // Each further cut only lengthens the tail.
    if (tails.length === 0) break;
    const pair = closestPair(find(pieces.slice(0, cut).join(separator).trim()), tails, within);
    if (pair.length > 0) return pair;
  }
  return [];
}

/** Where an item first occurs: one span, or its two parts, or none. */
export function firstPlace(identity: Identity, text: SearchableText, key: string): Span[] {
  const whole = occurrences(text, key).next().value;
  return whole ? [whole] : locateParts(identity, text, key);
}

/** Every place where a label or item occurs in the text; failing that, the nearest two places of its parts. */
export function locateItem(extractor: Extractor, text: string, item: JsonValue): Span[] {
  const searchable = toSearchable(extractor.identity, text);
  const { key } = identify(extractor, item);
  const whole = [...occurrences(searchable, key)];
  return whole.length > 0 ? whole : locateParts(extractor.identity, searchable, key);
}

/** The span and a little of what surrounds it, on one line. */
export function passageAround(text: string, span: Span): string {
  const start = Math.max(0, span.start - PASSAGE_MARGIN);
  const end = Math.min(text.length, Math.min(span.end, span.start + MAX_PASSAGE_CORE) + PASSAGE_MARGIN);
  return `${start > 0 ? "…" : ""}${collapseSpace(text.slice(start, end)).toWellFormed()}${end < text.length ? "…" : ""}`;
}
