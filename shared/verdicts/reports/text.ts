import Table from "cli-table3";
import type { CaseVerdict, ConfigChange, Report, Verdict } from "../verdict.ts";
import {
  briefFindings,
  clip,
  describeChange,
  describeEvidence,
  firstFew,
  generalReasons,
  headline,
  METRIC_COLUMNS,
  metricRows,
  notableCases,
  OUTCOME_TITLES,
  oneLine,
  summaryLines,
} from "./wording.ts";

const MAX_VALUE_CHARACTERS = 200;
const MAX_WARNING_CHARACTERS = 1000;
/** Gaps are the same in every run, and a long list of them would push the news off the screen. */
const MAX_GAPS = 10;

function caseLines(entry: CaseVerdict): string[] {
  const findings = briefFindings(entry, "      ", (value) => clip(value, MAX_VALUE_CHARACTERS));
  return [`  ${entry.dataset} ${entry.case_id}: ${describeEvidence(entry)}`, ...findings];
}

function changeLines(change: ConfigChange): string[] {
  return [`  ${describeChange(change)}`, ...(change.diff?.split("\n") ?? []).map((line) => `      ${line}`)];
}

function metricTable(verdict: Verdict): string[] {
  const table = new Table({ head: METRIC_COLUMNS, style: { head: [], border: [], compact: true } });
  table.push(...metricRows(verdict));
  return table.toString().split("\n");
}

/** The headline comes last, where a terminal leaves it in view. */
export function textReport(report: Report): string {
  const { verdict } = report;
  const changes = verdict.config_changes.flatMap(changeLines);
  const lines = [
    `${verdict.candidate} against ${verdict.baseline}`,
    ...metricTable(verdict),
    ...(changes.length > 0 ? ["", "Config changes", ...changes] : []),
    ...notableCases(verdict)
      .toReversed()
      .flatMap(([outcome, cases]) => [
        "",
        OUTCOME_TITLES[outcome],
        ...(outcome === "gap" ? firstFew(cases, MAX_GAPS, caseLines, "  ") : cases.flatMap(caseLines)),
      ]),
    "",
    ...verdict.warnings.map((warning) => `Warning: ${clip(warning, MAX_WARNING_CHARACTERS)}`),
    ...summaryLines(report),
    ...generalReasons(report, String),
    `${headline(report)}.`,
  ];
  return `${lines.map(oneLine).join("\n")}\n`;
}
