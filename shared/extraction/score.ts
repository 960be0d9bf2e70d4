import type { ExtractionCase } from "../datasets/dataset.ts";
import type { ExtractionScores, ItemScores } from "../scoring/scores.ts";
import type { Extractor } from "./extractor.ts";
import { distinct, type Identified, identify } from "./identity.ts";
import type { JsonValue } from "./json.ts";
import { firstPlace } from "./locate.ts";
import { indexLabels, matchOneToOne } from "./matching.ts";
import { toSearchable } from "./search.ts";

type Labels = Pick<ExtractionCase, "expected_count" | "expected_items" | "acceptable_items">;

interface ExtractionToScore {
  extractor: Extractor;
  labels: Labels;
  text: string;
  items: readonly JsonValue[];
}

function names(items: readonly Identified[]): string[] {
  return items.map(({ name }) => name);
}

/** Finding nothing is perfect where nothing is expected, and worth nothing elsewhere. */
function rates(matched: number, missed: number, extra: number): Pick<ItemScores, "precision" | "recall" | "f1"> {
  if (matched + missed + extra === 0) return { precision: 1, recall: 1, f1: 1 };
  return {
    precision: matched === 0 ? 0 : matched / (matched + extra),
    recall: matched + missed === 0 ? 1 : matched / (matched + missed),
    f1: (2 * matched) / (2 * matched + missed + extra),
  };
}

function scoreItems(extractor: Extractor, labels: Labels, found: readonly Identified[]): ItemScores | null {
  if (!labels.expected_items) return null;
  const expected = distinct(labels.expected_items.map((label) => identify(extractor, label)));
  const acceptableFor = indexLabels(labels.acceptable_items.map(({ value }) => identify(extractor, value)));
  const neutral = new Set(found.filter((item) => acceptableFor(item).length > 0));
  // Neutral items go last, so that they do not take a label from an item that would then be an extra.
  const itemOf = matchOneToOne(expected, [...found.filter((item) => !neutral.has(item)), ...neutral]);
  const used = new Set(itemOf.values());
  const unmatched = found.filter((item) => !used.has(item));
  const matched = names(expected.filter((label) => itemOf.has(label)));
  const missed = names(expected.filter((label) => !itemOf.has(label)));
  const extra = names(unmatched.filter((item) => !neutral.has(item)));
  const acceptable = names(unmatched.filter((item) => neutral.has(item)));
  return { matched, missed, extra, acceptable, ...rates(matched.length, missed.length, extra.length) };
}

function absentFrom(text: string, { identity }: Extractor, items: readonly Identified[]): Identified[] {
  if (items.length === 0) return [];
  const searchable = toSearchable(identity, text);
  return items.filter(({ key }) => firstPlace(identity, searchable, key).length === 0);
}

/** The count is the list's length, duplicates included. Item scores count each item once. */
export function scoreExtraction({ extractor, labels, text, items }: ExtractionToScore): ExtractionScores {
  const identified = items.map((item) => identify(extractor, item));
  const found = distinct(identified);
  return {
    kind: "extraction",
    expected_count: labels.expected_count,
    actual_count: items.length,
    delta: items.length - labels.expected_count,
    actual_items: names(identified),
    not_in_article: names(absentFrom(text, extractor, found)),
    items: scoreItems(extractor, labels, found),
  };
}
