import { type CaseVerdict, isWorse, type Report } from "../verdict.ts";
import { describeEvidence, findingLists, headline, oneLine, summaryLines } from "./wording.ts";

type Status = "failure" | "error" | "skipped" | "passed";

interface TestCase {
  suite: string;
  name: string;
  status: Status;
  message: string;
  details: string[];
}

const GATE_STATUSES = { 0: "passed", 1: "failure", 3: "error" } as const;

function escapeXml(text: string): string {
  return oneLine(text).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A failure is a finding and an error is missing evidence, as with exit codes 1 and 3. */
function statusOf(entry: CaseVerdict, gated: boolean): Status {
  if (entry.outcome === "regression") return entry.confirmed || !gated ? "failure" : "error";
  if (entry.missing_evidence) return "error";
  return entry.outcome === "not_comparable" ? "skipped" : "passed";
}

function overallCase(report: Report): TestCase {
  const { verdict, gate } = report;
  const ofTotal = isWorse(verdict) ? "failure" : "passed";
  const reasons = (gate?.reasons ?? []).map(({ dataset, case_id, message }) =>
    [dataset, case_id, message].filter((part) => part !== null).join(" "),
  );
  return {
    suite: "plumbline",
    name: gate ? "gate" : "total",
    status: gate ? GATE_STATUSES[gate.exit_code] : ofTotal,
    message: headline(report),
    details: [...summaryLines(report), ...reasons, ...verdict.warnings],
  };
}

function testCaseXml({ suite, name, status, message, details }: TestCase): string {
  const body = [message, ...details].map(escapeXml).join("\n");
  const child =
    status === "passed"
      ? `<system-out>${body}</system-out>`
      : `<${status} message="${escapeXml(message)}">${body}</${status}>`;
  return `    <testcase classname="${escapeXml(suite)}" name="${escapeXml(name)}">${child}</testcase>`;
}

function countAttributes(cases: readonly TestCase[]): string {
  const count = (wanted: Status): number => cases.filter(({ status }) => status === wanted).length;
  return `tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}" skipped="${count("skipped")}"`;
}

export function junitReport(report: Report): string {
  const cases = report.verdict.cases.map(
    (entry): TestCase => ({
      suite: entry.dataset,
      name: entry.case_id,
      status: statusOf(entry, report.gate !== undefined),
      message: `${entry.outcome}: ${describeEvidence(entry)}`,
      details: findingLists(entry).flatMap(([label, values]) => values.map((value) => `${label}: ${value}`)),
    }),
  );
  const all = [overallCase(report), ...cases];
  const suites = [...Map.groupBy(all, ({ suite }) => suite)].flatMap(([suite, members]) => [
    `  <testsuite name="${escapeXml(suite)}" ${countAttributes(members)}>`,
    ...members.map(testCaseXml),
    "  </testsuite>",
  ]);
  const root = `<testsuites name="plumbline" ${countAttributes(all)}>`;
  return ['<?xml version="1.0" encoding="UTF-8"?>', root, ...suites, "</testsuites>\n"].join("\n");
}
