import { z } from "zod";
import { withUnixLines } from "../config/line-endings.ts";
import { CASE_FIELDS, type Row } from "../datasets/records.ts";
import type { Placed } from "../datasets/sync.ts";
import { describeLossyNumber, findLossyNumbers, type JsonReviver } from "../lossless-json.ts";
import { formatCsv, parseCsv } from "./csv.ts";
import { type ListEntry, parseJson, refuseLossyNumbers, splitJsonList } from "./json-list.ts";
import { faultAt, refuseOversized, type SourceFile } from "./source.ts";
import { type CellRow, restoreCells } from "./spreadsheet-cells.ts";
import { isAmbiguousNumber } from "./yaml-numbers.ts";

export type RowFormat = "csv" | "jsonl";

/** The cases that the dataset of this name has now, by id or URL. */
export type StoredCaseReader = (dataset: string | undefined) => ReadonlyMap<string, Row>;

interface ParsedRows {
  rows: Placed<Row>[];
  warnings: string[];
}

const FIELDS = ["dataset", ...CASE_FIELDS.extraction, ...CASE_FIELDS.assistant];
const COUNT_FIELDS = ["expected_count", "max_tool_errors"];
const ITEM_FIELDS = ["expected_items", "acceptable_items"];
const JSON_FIELDS = [...ITEM_FIELDS, "input", "checks"];

function letters(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

const FIELD_BY_LETTERS = new Map([
  ...FIELDS.map((field) => [letters(field), field] as const),
  ["subagent", "dataset"],
  ["caseid", "id"],
]);

function fieldOf(name: string): string | undefined {
  return FIELD_BY_LETTERS.get(letters(name));
}

function isHeader(cells: string[]): boolean {
  const fields = cells.map(fieldOf).filter((field) => field !== undefined);
  return fields.length > 1 && (fields.includes("url") || fields.includes("id"));
}

function parseJsonCell(field: string, cell: string, place: string): unknown {
  let value: unknown;
  let isJson = true;
  try {
    value = JSON.parse(cell);
  } catch {
    const looksLikeJson = /^(?:\[\s*["{]|\{\s*")/.test(cell);
    if (looksLikeJson) throw faultAt(place, `${field}: not valid JSON; check its quotes and backslashes`);
    value = cell;
    isJson = false;
  }
  refuseOversized(value, place);
  if (ITEM_FIELDS.includes(field) && !Array.isArray(value)) {
    const lines = withUnixLines(cell).split("\n");
    return lines.map((line) => line.trim()).filter((line) => line !== "");
  }
  const isAmbiguous = typeof value === "number" && isAmbiguousNumber(cell.trim());
  const [number] = isAmbiguous ? [{ path: [], source: cell.trim() }] : isJson ? findLossyNumbers(cell) : [];
  if (number) throw faultAt(place, describeLossyNumber({ ...number, path: [field, ...number.path] }));
  return value;
}

/** `1.000` and `1,000` are one or a thousand by country, so they stay text and are refused. */
function toCount(value: unknown): unknown {
  const isCount = typeof value === "string" && /^\d+(?:[.,]00?|(?:[.,]\d+)?e\+?\d+)?$/i.test(value.trim());
  return isCount ? Number(value.replace(",", ".")) : value;
}

/** Names the fields, and leaves out the empty ones. The names that mean nothing are added to `ignored`. */
function nameFields<Value>(
  cells: [string, Value | undefined][],
  place: string,
  ignored: Set<string>,
): Record<string, Value> {
  const row: Record<string, Value> = {};
  for (const [name, value] of cells) {
    const field = fieldOf(name);
    if (value === undefined || (value === null && field !== "input")) continue;
    if (!field) ignored.add(name);
    else if (field in row) throw faultAt(place, `${field} is given twice; keep one`);
    else row[field] = value;
  }
  return row;
}

function parseCells(file: SourceFile, ignored: Set<string>): Placed<CellRow>[] {
  const [header, ...rows] = parseCsv(file, isHeader);
  if (!header) throw faultAt(file.path, "no header row; name the columns, such as url,content or id,prompt");
  const names = header.value;
  return rows.map(({ value, place }) => {
    if (value.slice(names.length).some((cell) => cell !== "")) {
      throw faultAt(
        place,
        `${value.length} cells under ${names.length} columns; quote any cell that holds a separator`,
      );
    }
    const cells = names.map((name, index): [string, string | undefined] => [name, value[index] || undefined]);
    return { value: nameFields(cells, place, ignored), place };
  });
}

function parseCsvRows(file: SourceFile, ignored: Set<string>, readStored: StoredCaseReader): ParsedRows {
  const { rows, warnings } = restoreCells(parseCells(file, ignored), {
    fields: FIELDS.filter((field) => field !== "dataset" && !COUNT_FIELDS.includes(field)),
    listIds: (dataset) => readStored(dataset).keys(),
    getCell: (dataset, id, field) => toCell(field, readStored(dataset).get(id)?.[field]),
  });
  const parsedRows = rows.map(({ value, place }) => {
    const row: Row = { ...value };
    for (const field of JSON_FIELDS) if (value[field]) row[field] = parseJsonCell(field, value[field], place);
    return { value: row, place };
  });
  return { rows: parsedRows, warnings };
}

const JsonRow = z.record(z.string(), z.unknown(), "write one JSON object on each line");

const reviveNumberAsText: JsonReviver = (_key, value, { source }) => (typeof value === "number" ? source : value);

function parseJsonRow(path: string, entry: ListEntry, ignored: Set<string>): Placed<Row> {
  const { value, place } = parseJson(path, entry, JsonRow);
  refuseLossyNumbers(path, entry, ([name = ""]) => ![undefined, "id"].includes(fieldOf(name)));
  // An id is text, so a numeric one keeps its digits: 1.10 is not 1.1. A data frame writes 17 as 17.0.
  const idKey = Object.keys(value).find((name) => fieldOf(name) === "id" && typeof value[name] === "number");
  if (idKey) value[idKey] = JSON.parse(entry.json, reviveNumberAsText)[idKey].replace(/\.0$/, "");
  return { value: nameFields(Object.entries(value), place, ignored), place };
}

/** A JSON list of the same objects is read too. */
function parseJsonLines({ path, text }: SourceFile, ignored: Set<string>): ParsedRows {
  const entries = text.trimStart().startsWith("[")
    ? splitJsonList(path, [text])
    : withUnixLines(text)
        .split("\n")
        .flatMap((json, index) => (json.trim() === "" ? [] : { json, line: index + 1 }));
  return { rows: Array.from(entries, (entry) => parseJsonRow(path, entry, ignored)), warnings: [] };
}

/** A CSV cell that a spreadsheet altered is restored from `readStored`, or refused. */
export function parseRows(
  file: SourceFile,
  format: RowFormat,
  readStored: StoredCaseReader = () => new Map(),
): ParsedRows {
  const ignored = new Set<string>();
  const { rows, warnings } = format === "csv" ? parseCsvRows(file, ignored, readStored) : parseJsonLines(file, ignored);
  if (rows.length === 0) throw faultAt(file.path, "has no cases; add a row for each");
  for (const { value } of rows) {
    for (const field of COUNT_FIELDS) if (field in value) value[field] = toCount(value[field]);
  }
  for (const name of ignored) warnings.push(`${file.path}: "${name}" is not a field of a case, so it is ignored`);
  return { rows, warnings };
}

function toCell(field: string, value: unknown): string {
  if (value === undefined || (value === null && field !== "input")) return "";
  return JSON_FIELDS.includes(field) ? JSON.stringify(value) : String(value);
}

export function formatRows(rows: Row[], format: RowFormat): string {
  if (format === "jsonl") return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
  const columns = FIELDS.filter((field) => rows.some((row) => field in row));
  return formatCsv([columns, ...rows.map((row) => columns.map((field) => toCell(field, row[field])))]);
}
