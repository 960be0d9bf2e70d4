const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
/** Excel stores this many significant digits of a number. */
const SIGNIFICANT_DIGITS = 15;

/** Excel's format for a number of 12 digits or more, such as 1.23457E+18. */
export const SCIENTIFIC_NOTATION = /^-?\d(?:[.,]\d+)?E\+(?:1[1-9]|[2-9]\d|\d{3})$/;

function listNumberFormats(text: string): string[] {
  if (!/^\d*\.?\d+(?:e[-+]?\d+)?$/i.test(text)) return [];
  const value = Number(text);
  const digits = text.replace(/^0+/, "");
  const truncated = /^\d+$/.test(digits) ? [digits.slice(0, SIGNIFICANT_DIGITS).padEnd(digits.length, "0")] : [];
  const scientific = [2, 5, SIGNIFICANT_DIGITS - 1]
    .map((decimals) => value.toExponential(decimals).toUpperCase())
    .flatMap((format) => [format, format.replace(/\.?0*E/, "E")]);
  const rounded = String(Number(value.toPrecision(SIGNIFICANT_DIGITS)));
  const formats = [rounded, ...truncated, ...scientific.filter((format) => SCIENTIFIC_NOTATION.test(format))];
  return formats.flatMap((format) => [format, format.replace(".", ",")]);
}

function listDateFormats(text: string): string[] {
  const [, year = "", month, day] = /^(\d{4})-(\d\d)-(\d\d)$/.exec(text) ?? [];
  if (year) {
    const monthFirst = `${Number(month)}/${Number(day)}/`;
    const padded = [`${month}/${day}/${year}`, `${day}/${month}/${year}`, `${day}.${month}.${year}`];
    return [monthFirst + year, monthFirst + year.slice(2), ...padded];
  }
  // `3/4` is read as a day and a month, in the order of the locale.
  const parts = /^(\d\d?)[-/](\d\d?)$/.exec(text)?.slice(1) ?? [];
  return parts.flatMap((dayPart, index) => {
    const monthName = MONTHS[Number(parts[1 - index]) - 1];
    return monthName ? [`${Number(dayPart)}-${monthName}`, `${dayPart.padStart(2, "0")}-${monthName}`] : [];
  });
}

/** What a spreadsheet may save in place of a cell `text` that it takes for a number, a date or a boolean. */
export function listSpreadsheetFormats(text: string): string[] {
  const booleans = /^(?:true|false)$/i.test(text) ? [text.toUpperCase()] : [];
  return [...listNumberFormats(text), ...listDateFormats(text), ...booleans].filter((format) => format !== text);
}

/** False for a cell that `listSpreadsheetFormats` never returns. */
export function isSpreadsheetFormat(cell: string): boolean {
  return /^(?:TRUE|FALSE|-?\d[\w.,+/-]*)$/.test(cell);
}
