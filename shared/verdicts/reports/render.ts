import { z } from "zod";
import type { Report } from "../verdict.ts";
import { csvReport } from "./csv.ts";
import { junitReport } from "./junit.ts";
import { markdownReport } from "./markdown.ts";
import { textReport } from "./text.ts";

export const ReportFormat = z.enum(["text", "markdown", "junit", "json", "csv"]);
export type ReportFormat = z.infer<typeof ReportFormat>;

const RENDERERS: Record<ReportFormat, (report: Report) => string> = {
  text: textReport,
  markdown: markdownReport,
  junit: junitReport,
  json: ({ verdict, gate }) => `${JSON.stringify({ gate, verdict }, null, 2)}\n`,
  csv: csvReport,
};

export function renderReport(format: ReportFormat, report: Report): string {
  return RENDERERS[format](report);
}
