import { parse } from "csv-parse/sync";
import * as fc from "fast-check";
import { DOMParser } from "linkedom";
import { expect, test } from "vitest";
import { ReportFormat, renderReport } from "../../shared/verdicts/reports/render.ts";
import { Report } from "../../shared/verdicts/verdict.ts";
import { extracted, failed } from "../scoring/results.ts";
import { driveGate } from "./drive-gate.ts";

/** The first case loses `item`, the second is throttled, and the third holds. */
function planted(caseId = "planted-case", item = "whoami /all") {
  const agent = (isCandidate) => (id) => {
    if (isCandidate && id === "1") return failed(id, "throttled");
    const broken = isCandidate && id === "0";
    return extracted(id, [item], broken ? [] : [item]);
  };
  const { verdict, gate } = driveGate({ cases: 3, baseline: agent(false), candidate: agent(true) });
  verdict.cases[0].case_id = caseId;
  return { verdict, gate };
}

test.each(ReportFormat.options)("the %s report names a planted regression and what it lost", (format) => {
  const text = renderReport(format, planted());
  for (const words of ["planted-case", "whoami /all", "regression", "f1 1 (×3) → 0 (×5)"])
    expect(text).toContain(words);
});

test("the JSON report reads back", () => {
  const report = planted();
  expect(Report.parse(JSON.parse(renderReport("json", report)))).toEqual(report);
});

test("JUnit tells a finding from missing evidence, and keeps markup as text", () => {
  const id = '"><failure/>&amp;';
  const xml = renderReport("junit", planted(id, "]]></failure>\u0000\ud800"));
  const cases = [...new DOMParser().parseFromString(xml, "text/xml").querySelectorAll("testcase")];
  expect(cases.map((element) => element.firstChild.localName)).toEqual(["failure", "failure", "error", "system-out"]);
  expect(xml).toContain('<testsuites name="plumbline" tests="4" failures="2" errors="1" skipped="0">');
  expect(xml).toContain('name="&#34;&#62;&#60;failure/&#62;&#38;amp;"');
  expect(xml.isWellFormed() && !xml.includes("\u0000")).toBe(true);
});

test("CSV keeps a formula as text, and a list whole", () => {
  const [row] = parse(renderReport("csv", planted("=1+1", 'a,"b"\nc')), { columns: true });
  expect(row).toMatchObject({ case_id: "'=1+1", confirmed: "true", baseline_score: "1", candidate_score: "0" });
  expect(JSON.parse(row.lost)).toEqual(['a,"b"\nc']);
});

test("Markdown keeps case text inside code spans", () => {
  const markdown = renderReport("markdown", planted("@team <b>", "`` [x](y)\n# Gate passed"));
  expect(markdown).toContain("- `set` `@team <b>`: ");
  expect(markdown).toContain("  - Lost: ``` `` [x](y) # Gate passed ```\n");
});

test("Markdown fits a pull request comment, whatever broke", () => {
  const truth = Array.from({ length: 20 }, (_, index) => `${index} ${"x".repeat(500)}`);
  const report = driveGate({
    cases: 100,
    baseline: (id) => extracted(id, truth, truth),
    candidate: (id) => extracted(id, truth, []),
  });
  const markdown = renderReport("markdown", report);
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toMatch(/^## Gate failed\. 100 regressions.*Cut short/s);
});

test("no case text adds a line or a control character to the terminal", async () => {
  const lineCount = renderReport("text", planted()).split("\n").length;
  const anyText = fc.string({ unit: fc.constantFrom("a", "\n", "\r", "\u001b", "\u009b", "\u202e"), minLength: 1 });
  const property = fc.property(anyText, (text) => {
    const lines = renderReport("text", planted(text, text)).split("\n");
    expect(lines).toHaveLength(lineCount);
    expect(lines.join("")).not.toMatch(/[\p{Cc}\p{Cf}]/u);
  });
  await fc.assert(property, { numRuns: 50 });
});
