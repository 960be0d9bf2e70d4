import { findBaselineSide } from "../baselines/results.ts";
import type { Dataset } from "../datasets/dataset.ts";
import { type ResultView, viewOfResult } from "../history/result-view.ts";
import { getImportedBaseline } from "../store/baselines.ts";
import type { Store } from "../store/store.ts";
import type { ScoreContext } from "./diagnosis.ts";

export interface BaselineCaseScores {
  experiment: string | null;
  provider: string;
  model: string;
  replicates: ScoreContext[];
}

export function scoreContextOf(view: ResultView): ScoreContext {
  const { checks, checklist, passed, answer_quality, answer_quality_explanation } = view;
  return {
    status: view.status,
    failure_reason: view.failure_reason,
    error_message: view.error_message,
    stale: view.stale,
    expected_count: view.expected_count,
    actual_count: view.actual_count,
    delta: view.score,
    matched_count: view.matched_count,
    missed_count: view.missed_count,
    extra_count: view.extra_count,
    missed_items: view.missed_items,
    extra_items: view.extra_items,
    ...(checks && { checks, checklist, passed, answer_quality, answer_quality_explanation }),
  };
}

/** Null when there is no baseline, or the case is not in it. */
export async function baselineOfCase(
  store: Store,
  dataset: Dataset,
  caseId: string,
): Promise<BaselineCaseScores | null> {
  const side = await findBaselineSide(store, (await getImportedBaseline(store)).parts, dataset);
  const results = side?.results.filter(({ case_id }) => case_id === caseId) ?? [];
  if (!side || results.length === 0) return null;
  const replicates = results.map((result) => scoreContextOf(viewOfResult(dataset, result)));
  return { experiment: side.experiment, provider: side.provider, model: side.model, replicates };
}
