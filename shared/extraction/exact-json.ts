import { isLosslessNumber } from "../lossless-number.ts";
import { type JsonValue, parseJson } from "./json.ts";

/** A reviver is slow, so it runs only on text that may have a long number or a large exponent. */
const LONG_NUMBER = /[\d.]{16}|\de[-+]?\d{3}/i;
/** `String` writes an integer of this many digits with an exponent. */
const LONG_INTEGER = /^-?\d{22,}$/;

function reviveNumber(_key: string, value: unknown, context?: { source?: string }): unknown {
  const source = typeof value === "number" ? context?.source : undefined;
  return source !== undefined && (LONG_INTEGER.test(source) || !isLosslessNumber(source)) ? source : value;
}

/**
 * `parseJson`, except that a number that a double cannot hold becomes the string of its digits, which survives storage.
 *
 * @example parseExactJson("[1234567890123456789, 7]") // ["1234567890123456789", 7]
 */
export function parseExactJson(text: string): JsonValue | undefined {
  return parseJson(text, LONG_NUMBER.test(text) ? reviveNumber : undefined);
}

function isQuotedNumber(text: unknown, value: unknown): boolean {
  const isLarge = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return isLarge && typeof text === "string" && Number(text) === value && isLosslessNumber(text);
}

/** `===`, except that a number past 2^53 equals its digits in quotes: a case cannot always write it any other way. */
export function isSamePrimitive(a: unknown, b: unknown): boolean {
  return a === b || isQuotedNumber(a, b) || isQuotedNumber(b, a);
}
