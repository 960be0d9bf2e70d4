import { z } from "zod";
import { unique } from "../collections.ts";
import type { ExtractionCase } from "../datasets/dataset.ts";
import type { Extractor } from "../extraction/extractor.ts";
import { identify } from "../extraction/identity.ts";
import { firstPlace } from "../extraction/locate.ts";
import { occurrences, toSearchable } from "../extraction/search.ts";
import type { ExtractionScores } from "../scoring/scores.ts";

const MAX_SPANS = 50;

export const PlacedItem = z.object({
  kind: z
    .enum(["matched", "missed", "extra", "acceptable", "found", "expected"])
    .describe("`found` where the case has only a count; `expected` where the execution has no score."),
  item: z.string(),
  spans: z
    .array(z.object({ start: z.int(), end: z.int() }))
    .describe(`Its first ${MAX_SPANS} places in the text, in UTF-16 units. Empty when it is not there.`),
});
export type PlacedItem = z.infer<typeof PlacedItem>;

function itemsByKind(labels: ExtractionCase, scores: ExtractionScores | null): [PlacedItem["kind"], string[]][] {
  if (!scores) return [["expected", unique(labels.expected_items ?? [])]];
  if (!scores.items) return [["found", unique(scores.actual_items)]];
  const { items } = scores;
  return (["matched", "missed", "extra", "acceptable"] as const).map((kind) => [kind, items[kind]]);
}

export function placeItems(
  extractor: Extractor,
  text: string,
  labels: ExtractionCase,
  scores: ExtractionScores | null,
): PlacedItem[] {
  // Folding the text costs more than any one search, so all the items share it.
  const searchable = toSearchable(extractor.identity, text);
  return itemsByKind(labels, scores).flatMap(([kind, items]) =>
    items.map((item) => {
      const { key } = identify(extractor, item);
      const whole = [...occurrences(searchable, key).take(MAX_SPANS)];
      return { kind, item, spans: whole.length > 0 ? whole : firstPlace(extractor.identity, searchable, key) };
    }),
  );
}
