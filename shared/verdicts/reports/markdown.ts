import type { CaseVerdict, ConfigChange, Report } from "../verdict.ts";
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

/** GitHub refuses a comment of more than 65,536 characters. */
const MAX_CHARACTERS = 60_000;
const MAX_CASES_PER_OUTCOME = 50;
const MAX_VALUE_CHARACTERS = 300;
const MAX_DIFF_CHARACTERS = 4000;

function fenceFor(text: string, shortest: number): string {
  const runs = text.match(/`+/g) ?? [];
  return "`".repeat(runs.reduce((longest, run) => Math.max(longest, run.length + 1), shortest));
}

/** In a code span nothing is markup, a link or a mention. */
function code(text: string): string {
  const line = clip(oneLine(text), MAX_VALUE_CHARACTERS);
  const fence = fenceFor(line, 1);
  return fence.length === 1 && line !== "" ? `\`${line}\`` : `${fence} ${line} ${fence}`;
}

function caseBlock(entry: CaseVerdict): string {
  const findings = briefFindings(entry, "  - ", code);
  return [`- ${code(entry.dataset)} ${code(entry.case_id)}: ${describeEvidence(entry)}`, ...findings].join("\n");
}

function changeBlock(change: ConfigChange): string {
  const title = `- ${code(describeChange(change))}`;
  if (change.diff === null) return title;
  const diff = clip(change.diff, MAX_DIFF_CHARACTERS).split("\n").map(oneLine).join("\n");
  const fence = fenceFor(diff, 3);
  return `${title}\n\n${fence}diff\n${diff}\n${fence}\n`;
}

function section(title: string, blocks: readonly string[]): string[] {
  return blocks.length > 0 ? [`\n### ${title}\n`, ...blocks] : [];
}

function tableRow(cells: readonly string[]): string {
  return `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
}

/** Cuts between blocks, so that no code span or fence is left open. */
function fitComment(blocks: readonly string[]): string {
  let text = "";
  for (const block of blocks) {
    if (text.length + block.length > MAX_CHARACTERS)
      return `${text}\nCut short. The JSON and CSV reports list every case.\n`;
    text += `${block}\n`;
  }
  return text;
}

export function markdownReport(report: Report): string {
  const { verdict } = report;
  const rows = metricRows(verdict).map(([dataset, ...figures]) => [code(dataset), ...figures]);
  return fitComment([
    `## ${headline(report)}\n`,
    `${code(verdict.candidate)} against ${code(verdict.baseline)}\n`,
    ...generalReasons(report, code).map((reason) => `- **${reason}**`),
    ...summaryLines(report).map((line) => `- ${line}`),
    ...verdict.warnings.map((warning) => `- Warning: ${code(warning)}`),
    ...section("Datasets", [METRIC_COLUMNS, METRIC_COLUMNS.map(() => "---"), ...rows].map(tableRow)),
    ...notableCases(verdict).flatMap(([outcome, cases]) =>
      section(OUTCOME_TITLES[outcome], firstFew(cases, MAX_CASES_PER_OUTCOME, caseBlock, "- ")),
    ),
    ...section("Config changes", verdict.config_changes.map(changeBlock)),
  ]);
}
