import { CsvError, parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { withUnixLines } from "../config/line-endings.ts";
import type { Placed } from "../datasets/sync.ts";
import { countNewlines, faultAt, type SourceFile } from "./source.ts";

const DELIMITERS = [",", ";", "\t", "|"];
const HEADER_SEARCH_LINES = 50;
const AFTER_LINE_END = /(?<=\n|\r(?!\n))/;

/** Text that a spreadsheet would run, or that looks already guarded: guarding that too makes the guard reversible. */
const FORMULA = /^'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;

function guard(cell: string): string {
  return FORMULA.test(cell) ? `'${cell}` : cell;
}

function unguard(cell: string): string {
  return cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell;
}

/** The byte-order mark makes Excel read UTF-8, and quoting every cell keeps it whole under any list separator. */
export function formatCsv(rows: string[][]): string {
  const guarded = rows.map((cells) => cells.map(guard));
  return stringify(guarded, { bom: true, quoted: true });
}

interface Header {
  line: number;
  offset: number;
  delimiter: string;
}

function findHeader(text: string, isHeader: (cells: string[]) => boolean): Header | undefined {
  let offset = 0;
  for (const [index, line] of text.split(AFTER_LINE_END, HEADER_SEARCH_LINES).entries()) {
    const delimiter = DELIMITERS.find((each) => isHeader(line.split(each, 1000)));
    if (delimiter) return { line: index + 1, offset, delimiter };
    offset += line.length;
  }
  return undefined;
}

/** The header, then each row that is not empty. Whatever stands above the header is a title. None without a header. */
export function parseCsv(file: SourceFile, isHeader: (cells: string[]) => boolean): Placed<string[]>[] {
  // A file whose every line break was rewritten had those inside its cells rewritten too.
  const text = /(?<!\r)\n/.test(file.text) ? file.text : withUnixLines(file.text);
  const header = findHeader(text, isHeader);
  if (!header) return [];
  const rows: Placed<string[]>[] = [];
  let { line } = header;
  try {
    parse(text.slice(header.offset), {
      delimiter: header.delimiter,
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_column_count: true,
      trim: true,
      on_record(cells: string[]) {
        if (cells.some((cell) => cell !== "")) rows.push({ value: cells.map(unguard), place: `${file.path}:${line}` });
        line += cells.reduce((lines, cell) => lines + countNewlines(cell), 1);
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw faultAt(
      `${file.path}:${line}`,
      'a quote in this row is out of place; quote the cell, and double each " in it',
    );
  }
  return rows;
}
