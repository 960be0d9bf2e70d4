import type { Case } from "../datasets/dataset.ts";
import type { Scores } from "../scoring/scores.ts";
import type { ScoreFields } from "./bundle.ts";

/** A case's labels and scores under a bundle's names. What was not scored is null, never zero. */
export function scoreFieldsOf(entry: Case, scores: Scores | null): ScoreFields {
  if (scores?.kind === "assistant") {
    const { kind: _kind, ...fields } = scores;
    return fields;
  }
  if (!("expected_count" in entry)) return {};
  const items = scores?.items;
  return {
    expected_count: entry.expected_count,
    actual_count: scores?.actual_count ?? null,
    evaluation_score: scores?.delta ?? null,
    expected_items: entry.expected_items,
    actual_items: scores?.actual_items ?? null,
    matched_count: items?.matched.length ?? null,
    missed_count: items?.missed.length ?? null,
    extra_count: items?.extra.length ?? null,
    missed_items: items?.missed ?? null,
    extra_items: items?.extra ?? null,
    not_in_article: scores?.not_in_article ?? null,
    precision: items?.precision ?? null,
    recall: items?.recall ?? null,
    f1: items?.f1 ?? null,
  };
}
