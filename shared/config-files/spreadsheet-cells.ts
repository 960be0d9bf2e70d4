import { withUnixLines } from "../config/line-endings.ts";
import type { Placed } from "../datasets/sync.ts";
import { faultAt } from "./source.ts";
import { isSpreadsheetFormat, listSpreadsheetFormats, SCIENTIFIC_NOTATION } from "./spreadsheet-formats.ts";

/** Excel truncates a cell to this length. */
export const SPREADSHEET_CELL_CHARS = 32_767;
/** A truncated cell can be shorter than the limit, once it is trimmed or edited. */
const MIN_TRUNCATED_CHARS = 32_000;
const JSON_LINES_FIX = "or import JSON Lines if the value is intended";

/** The cells of a CSV row that are not empty, by field. */
export type CellRow = Record<string, string>;

/** The cases that an import updates. Reading them is slow, so it is done only for a suspect cell. */
interface StoredCells {
  /** The fields to check. */
  fields: string[];
  listIds(dataset: string | undefined): Iterable<string>;
  /** The cell as an export writes it; empty if the case or the field is absent. */
  getCell(dataset: string | undefined, id: string, field: string): string;
}

function countCodePoints(text: string): number {
  return text.length - (text.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0);
}

/** Counts a line break as one character or as two, and the `'` that an export puts before a formula. */
function hasLimitLength(cell: string): boolean {
  const unixText = withUnixLines(cell);
  const limits = /^\s*['=+\-@]/.test(cell)
    ? [SPREADSHEET_CELL_CHARS, SPREADSHEET_CELL_CHARS - 1]
    : [SPREADSHEET_CELL_CHARS];
  return [cell, unixText].some((text) => limits.includes(text.length) || limits.includes(countCodePoints(text)));
}

/** Whether `cell` is as long as a spreadsheet's copy of the longer text `stored` would be. */
function hasTruncatedLength(cell: string, stored: string): boolean {
  if (stored.length < SPREADSHEET_CELL_CHARS) return false;
  const unixText = withUnixLines(cell);
  const minLength = withUnixLines(stored.slice(0, MIN_TRUNCATED_CHARS)).length;
  return unixText.length >= minLength && countCodePoints(unixText) <= SPREADSHEET_CELL_CHARS;
}

function isPrefix(cell: string, stored: string): boolean {
  // Half of a surrogate pair is saved as a replacement character.
  const prefix = withUnixLines(cell).replace(/[?\ufffd]$/, "");
  return withUnixLines(stored).trimStart().startsWith(prefix.trim());
}

/** How a spreadsheet altered `stored` into `cell`, if it did. Throws for an altered cell that cannot be restored. */
function detectAlteration(cell: string, stored: string, field: string, place: string): string | undefined {
  if (cell === stored) return undefined;
  const isNearLimit = hasTruncatedLength(cell, stored);
  if (isNearLimit && isPrefix(cell, stored)) return `is a truncated copy of the stored ${stored.length} characters`;
  if (listSpreadsheetFormats(stored).includes(cell)) return `${cell} is a spreadsheet's format of the stored ${stored}`;
  if (hasLimitLength(cell) || (isNearLimit && stored.length > SPREADSHEET_CELL_CHARS)) {
    const cause = `has ${cell.length} characters, and a spreadsheet truncates a cell at ${SPREADSHEET_CELL_CHARS}`;
    throw faultAt(place, `${field}: ${cause}; import the whole text as JSON Lines`);
  }
  if (SCIENTIFIC_NOTATION.test(cell)) {
    const fix = `format the column as text and enter the digits again, ${JSON_LINES_FIX}`;
    throw faultAt(place, `${field}: ${cell} is a spreadsheet's rounding of a long number; ${fix}`);
  }
  return undefined;
}

function getRowId(row: CellRow): string {
  return (row.id ?? row.url ?? "").trim();
}

/** A data frame writes the integer 17 as 17.0. */
function listIdFormats(id: string): string[] {
  return [...listSpreadsheetFormats(id), `${id}.0`];
}

/** The id 007 saved as 7 would add a second case, in place of updating the first. */
function refuseReformattedIds(rows: Placed<CellRow>[], stored: StoredCells): void {
  const suspects = rows.filter(({ value }) => isSpreadsheetFormat(getRowId(value)));
  for (const [dataset, group] of Map.groupBy(suspects, ({ value }) => value.dataset)) {
    const storedIds = new Set(stored.listIds(dataset));
    const absentIds = storedIds.difference(new Set(group.map(({ value }) => getRowId(value))));
    const originals = new Map([...absentIds].flatMap((id) => listIdFormats(id).map((format) => [format, id])));
    for (const { value, place } of group) {
      const id = getRowId(value);
      if (storedIds.has(id) || !originals.has(id)) continue;
      const fix = `format the column as text and restore the id, ${JSON_LINES_FIX}`;
      throw faultAt(place, `the id ${id} is a spreadsheet's format of the stored id ${originals.get(id)}; ${fix}`);
    }
  }
}

/** Puts back the stored value of each cell that a spreadsheet truncated or reformatted, with a warning for each. */
export function restoreCells(
  rows: Placed<CellRow>[],
  stored: StoredCells,
): { rows: Placed<CellRow>[]; warnings: string[] } {
  refuseReformattedIds(rows, stored);
  const warnings: string[] = [];
  const restoredRows = rows.map(({ value, place }) => {
    const restored = { ...value };
    for (const field of stored.fields) {
      const cell = value[field];
      // Converting CRLF to LF can halve the length.
      if (!cell || (cell.length < MIN_TRUNCATED_CHARS / 2 && !isSpreadsheetFormat(cell))) continue;
      const storedCell = stored.getCell(value.dataset, getRowId(value), field);
      const alteration = detectAlteration(cell, storedCell, field, place);
      if (!alteration) continue;
      restored[field] = storedCell;
      warnings.push(`${place}: ${field} ${alteration}, so the stored value is kept`);
    }
    return { value: restored, place };
  });
  return { rows: restoredRows, warnings };
}
