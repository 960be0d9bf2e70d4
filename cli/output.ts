import Table from "cli-table3";
import type { GlobalOptions } from "./options.ts";

/** Case text and model output must not be able to drive the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");
}

let hasPrinted = false;

/** Standard output is one JSON document under `--json`, and the text otherwise. */
export function print(options: Pick<GlobalOptions, "json">, document: unknown, text: () => string): void {
  process.stdout.write(`${options.json ? JSON.stringify(document, null, 2) : printable(text())}\n`);
  hasPrinted = true;
}

/** A script that asked for JSON gets one document whatever happens. */
export function printFailure(options: Pick<GlobalOptions, "json">, error: string): void {
  if (options.json && !hasPrinted) print(options, { error }, () => error);
}

/** Progress and warnings go to standard error. */
export function notify(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

export function table(head: string[], rows: (string | number)[][]): string {
  const rendered = new Table({ head, style: { head: [], border: [], compact: true } });
  rendered.push(...rows);
  return rendered.toString();
}
