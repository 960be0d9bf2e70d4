/** An unsigned decimal as 0.`digits` × 10^`exponent`. `digits` has no leading or trailing zero, and is empty for 0. */
interface Decimal {
  digits: string;
  exponent: number;
}

const DECIMAL_LITERAL = /^[-+]?(\d*)(?:\.(\d*))?(?:e([-+]?\d+))?$/i;
/** The largest argument of `toPrecision`. */
const MAX_PRECISION = 100;

function parseDecimal(source: string): Decimal | undefined {
  const match = DECIMAL_LITERAL.exec(source);
  if (!match) return undefined;
  const [, integer = "", fraction = "", exponent = "0"] = match;
  const allDigits = integer + fraction;
  const start = allDigits.search(/[1-9]/);
  if (start < 0) return { digits: "", exponent: 0 };
  let end = allDigits.length;
  while (allDigits[end - 1] === "0") end--;
  return { digits: allDigits.slice(start, end), exponent: integer.length - start + Number(exponent) };
}

function isSameDecimal(decimal: Decimal, source: string): boolean {
  const other = parseDecimal(source);
  return decimal.digits === other?.digits && decimal.exponent === other.exponent;
}

/** Whether `decimal` is the binary value of `value`, rounded or truncated to as many digits as `decimal` has. */
function isPrintedDouble(decimal: Decimal, value: number): boolean {
  const precision = decimal.digits.length;
  if (precision > MAX_PRECISION) return false;
  if (isSameDecimal(decimal, value.toPrecision(precision))) return true;
  // printf rounds a tie to even, where toPrecision rounds it up.
  const exact = parseDecimal(value.toPrecision(MAX_PRECISION));
  return exact?.exponent === decimal.exponent && exact.digits.startsWith(decimal.digits);
}

/**
 * Whether the number literal `source` keeps its value when it is read as a double and written by `JSON.stringify`.
 *
 * A float that is only a longer printout of a double, as `%.17g` writes 0.1, is lossless: its author held that same
 * double. An integer without an exponent gets no such allowance, because it may be an id.
 *
 * @example
 * ["1.10", "1e3", "9007199254740991", "0.10000000000000001"].every(isLosslessNumber); // true
 * ["1234567890123456789", "0.12345678901234567891", "1e400", "1e-400"].some(isLosslessNumber); // false
 */
export function isLosslessNumber(source: string): boolean {
  const value = Number(source);
  if (!Number.isFinite(value)) return false;
  const written = String(value);
  if (written === source) return true;
  const decimal = parseDecimal(source);
  if (!decimal) return false;
  if (isSameDecimal(decimal, written)) return true;
  const isFloat = /e/i.test(source) || decimal.digits.length > decimal.exponent;
  return isFloat && isPrintedDouble(decimal, value);
}
