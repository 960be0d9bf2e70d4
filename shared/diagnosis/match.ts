import { isDeepStrictEqual } from "node:util";
import { loadEntry } from "../catalog/lookup.ts";
import { findEntry } from "../datasets/names.ts";
import { lastTargetAttempt, loadEvidence } from "../evidence/load.ts";
import { contentHash } from "../hash.ts";
import { pageOfResults } from "../history/dataset-results.ts";
import type { Attempt } from "../runs/execution.ts";
import { scoresOf } from "../scoring/coverage.ts";
import type { Result } from "../scoring/result.ts";
import { getCatalog } from "../store/catalog.ts";
import type { Store } from "../store/store.ts";
import type { Diagnosis, ScoreContext } from "./diagnosis.ts";

/** Of each dataset, newest first, so that start-up does not slow with history. */
const RESULTS_SEARCHED = 2000;
const EXCHANGES_READ = 50;

/** What the target was sent and what it answered. It is the same in any store. */
export function exchangeHashOf(attempts: Attempt[]): string | undefined {
  const exchange = lastTargetAttempt(attempts)?.exchange;
  return exchange && contentHash([exchange.request.body, exchange.reply?.text ?? exchange.failure?.reason]);
}

/** Counts alone fit too many executions, so a match needs at least one named item. */
function hasSameMistakes(context: ScoreContext, result: Result): boolean {
  const scores = scoresOf(result);
  if (scores?.kind !== "extraction" || !scores.items) return false;
  const { missed, extra } = scores.items;
  return (
    missed.length + extra.length > 0 &&
    isDeepStrictEqual(
      [context.expected_count, context.actual_count, context.missed_items?.toSorted(), context.extra_items?.toSorted()],
      [scores.expected_count, scores.actual_count, missed.toSorted(), extra.toSorted()],
    )
  );
}

/**
 * Gives a function that finds an imported diagnosis's execution by content. The id in the file belongs to another
 * store: it only chooses among executions whose content matches.
 */
export async function executionFinder(store: Store): Promise<(diagnosis: Diagnosis) => Promise<number | null>> {
  const catalog = await getCatalog(store);
  const histories = new Map<string, Result[]>();

  return async ({ agent_name, case_id, exchange_sha256, score_context, imported }) => {
    const entry = findEntry(catalog, agent_name);
    if (!entry) return null;
    const history =
      histories.get(entry.name) ??
      (await pageOfResults(store, await loadEntry(store, entry), { limit: RESULTS_SEARCHED })).results;
    histories.set(entry.name, history);
    const named = history.filter(({ execution_id }) => String(execution_id) === imported?.execution_id);
    const candidates = [...named, ...history];

    if (!exchange_sha256) {
      const matches = score_context ? candidates.filter((result) => hasSameMistakes(score_context, result)) : [];
      const isOneCase = new Set(matches.map((result) => result.case_id)).size === 1;
      return isOneCase ? (matches[0]?.execution_id ?? null) : null;
    }
    for (const { execution_id } of candidates.filter((each) => each.case_id === case_id).slice(0, EXCHANGES_READ)) {
      if (exchangeHashOf((await loadEvidence(store, execution_id)).attempts) === exchange_sha256) return execution_id;
    }
    return null;
  };
}
