import { TOOL_ERRORS_CHECK } from "../assistant/check.ts";
import { scoresIn, scoresOf } from "../scoring/coverage.ts";
import type { Result } from "../scoring/result.ts";
import type { Scores } from "../scoring/scores.ts";
import type { CasePair } from "./sides.ts";
import type { Findings } from "./verdict.ts";

type Names = (scores: Scores) => string[];

const achieved: Names = (scores) => {
  if (scores.kind === "extraction") return scores.items?.matched ?? [];
  // The tool-error check is usually listed only when it fails.
  const results = new Map([
    [TOOL_ERRORS_CHECK, true],
    ...scores.checks.map(({ name, passed }) => [name, passed] as const),
  ]);
  return [...results].flatMap(([name, passed]) => (passed ? name : []));
};

const extras: Names = (scores) => (scores.kind === "extraction" ? (scores.items?.extra ?? []) : []);

function inMost(side: readonly Scores[], names: Names): Set<string> {
  const sightings = Map.groupBy(
    side.flatMap((scores) => [...new Set(names(scores))]),
    (name) => name,
  );
  return new Set([...sightings].filter(([, seen]) => seen.length > side.length / 2).map(([name]) => name));
}

/** A side with no score has lost nothing that we can name. */
function onlyIn(side: readonly Scores[], other: readonly Scores[], names: Names): string[] {
  if (other.length === 0) return [];
  const shared = inMost(other, names);
  return [...inMost(side, names)].filter((name) => !shared.has(name));
}

/** The first wording of each kind: replicates mostly repeat one complaint in other words. */
function notesOn(replicates: readonly Result[], quoteJudge: boolean): string[] {
  const notes = new Map<string, string>();
  const note = (label: string, text: string | null | undefined): void => {
    if (text && !notes.has(label)) notes.set(label, `${label}: ${text}`);
  };
  for (const result of replicates) {
    if (result.status === "failed" && result.failure) note(result.failure.reason, result.failure.message);
    note("skipped", result.skip_reason);
    const scores = scoresOf(result);
    if (scores?.kind !== "assistant") continue;
    for (const check of scores.checks) if (!check.passed) note(`check ${check.name}`, check.hint ?? "failed");
    if (quoteJudge || scores.grading === "ungraded") note("judge", scores.answer_quality_explanation);
  }
  return [...notes.values()];
}

export function findingsOf(pair: CasePair, quoteJudge: boolean): Findings {
  const [baseline, candidate] = [scoresIn(pair.baseline), scoresIn(pair.candidate)];
  return {
    gained: onlyIn(candidate, baseline, achieved),
    lost: onlyIn(baseline, candidate, achieved),
    new_extras: onlyIn(candidate, baseline, extras),
    dropped_extras: onlyIn(baseline, candidate, extras),
    notes: notesOn(pair.candidate, quoteJudge),
  };
}
