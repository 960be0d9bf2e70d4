import { accessSync, constants, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, extname } from "node:path";
import { BadInputError, messageOf, parseInput } from "../shared/errors.ts";
import { type ReportFormat, renderReport } from "../shared/verdicts/reports/render.ts";
import { type Report, Tolerance } from "../shared/verdicts/verdict.ts";
import { recordGeneratedFile } from "./generated-files.ts";
import type { GlobalOptions } from "./options.ts";

export interface VerdictOptions {
  report?: string[];
  tolerance?: number;
}

const FORMATS = new Map<string, ReportFormat>([
  [".md", "markdown"],
  [".xml", "junit"],
  [".json", "json"],
  [".csv", "csv"],
  [".txt", "text"],
]);

function formatOf(path: string): ReportFormat {
  const format = FORMATS.get(extname(path).toLowerCase());
  if (!format) throw new BadInputError(`--report ${path}: end the name with one of ${[...FORMATS.keys()].join(", ")}`);
  return format;
}

function onDisk(path: string, act: () => void): void {
  try {
    act();
  } catch (error) {
    throw new BadInputError(`--report ${path}: cannot be written (${messageOf(error)}); choose another path`);
  }
}

/** Call it before anything is spent, so that no verdict is paid for and then has nowhere to go. */
export function checkVerdictOptions({ report: paths = [], tolerance }: VerdictOptions): void {
  parseInput(Tolerance, tolerance, "--tolerance");
  for (const path of paths) {
    formatOf(path);
    onDisk(path, () => {
      mkdirSync(dirname(path), { recursive: true });
      const existing = statSync(path, { throwIfNoEntry: false });
      if (existing?.isDirectory()) throw new Error("it is a folder");
      accessSync(existing ? path : dirname(path), constants.W_OK);
    });
  }
}

export function writeReports(options: VerdictOptions & GlobalOptions, report: Report): void {
  for (const path of options.report ?? []) {
    const text = renderReport(formatOf(path), report);
    onDisk(path, () => writeFileSync(path, text));
    recordGeneratedFile(options, path);
  }
}

export function verdictText(report: Report): string {
  return renderReport("text", report).trimEnd();
}
