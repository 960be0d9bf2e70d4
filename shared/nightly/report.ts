import type { RunView } from "../runs/run.ts";
import {
  clip,
  describeEvidence,
  firstFew,
  generalReasons,
  headline,
  oneLine,
  summaryLines,
} from "../verdicts/reports/wording.ts";
import type { Report } from "../verdicts/verdict.ts";
import type { NightReport } from "./night.ts";

const OUTCOMES = { 0: "passed", 1: "regressed", 3: "incomplete" } as const;
const MAX_CASES = 15;
const MAX_LINE_CHARACTERS = 300;

function tidy(lines: string[]): string[] {
  return lines.map((line) => oneLine(clip(line, MAX_LINE_CHARACTERS)));
}

export function reportOfVerdict(date: string, report: Report, runs: RunView[]): NightReport {
  const notable = report.verdict.cases.filter((entry) => entry.outcome === "regression" || entry.missing_evidence);
  const halts = runs.flatMap(({ dataset, halt }) =>
    halt ? [`${dataset} stopped (${halt.reason}): ${halt.message}`] : [],
  );
  return {
    outcome: OUTCOMES[report.gate?.exit_code ?? 3],
    title: `Plumbline nightly ${date}: ${headline(report)}`,
    lines: tidy([
      ...summaryLines(report),
      ...halts,
      ...generalReasons(report, String),
      ...firstFew(
        notable,
        MAX_CASES,
        (entry) => `- ${entry.dataset} ${entry.case_id}: ${describeEvidence(entry)}`,
        "- ",
      ),
    ]),
  };
}

export function reportOfFailure(date: string, what: string, why: string): NightReport {
  return { outcome: "failed", title: `Plumbline nightly ${date}: ${what}`, lines: tidy([why]) };
}
