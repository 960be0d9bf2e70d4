import { LETTER } from "./word-boundaries.ts";

/** In normalised text, these two stand for every space between groups of digits and every em dash before a number. */
export const GROUP_SPACE = "\u202f";
export const EM_DASH = "\u2014";

/** A phrase with this many digits is an identifier, such as a card number, which does not occur by chance. */
const MIN_IDENTIFIER_DIGITS = 6;

/** A hyphen after an operand or a clause is a range or a dash, as in "3-5" and "fee-5". */
const MINUS_SIGN = String.raw`(?<![${LETTER}\p{N}\)\]%°.!?\-]|[${LETTER}.!?]["'])-`;
/** Letters that may touch a number without making it part of an identifier. */
const PREFIX = String.raw`(?<!${LETTER})(?:v|usd|eur|gbp|inr|rs)|\d[xt]|\\[nrt]`;
const UNIT =
  "st|nd|rd|th|[ap]m|x|[mn]?s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|d|days?|weeks?|months?|yrs?|years?|" +
  "[kmμ]?g|mcg|lbs?|oz|m?l|[kcmn]m|mi|ft|mph|[kmgt]i?b|[kmg]bps|[kmg]?hz|k?wh?|v|px|pt|usd|eur|gbp";
/** After a price only, since "5 m" is a length. It excludes "$50 K-12", "$50 b/c" and the options "A. $50 B. $60". */
const SPACED_PRICE_SUFFIX =
  String.raw`(?<=\p{Sc} ?[\d.,]{1,20}) (?:k|m[mn]?|mil|b(?!\)|\/c|[.:] \p{Sc}))` + String.raw`(?![\-&']?[${LETTER}\d])`;
const MAGNITUDE = [
  ` ?(?:hundred|thousand|[mb]illion|trillion|bn)(?!${LETTER})`,
  "[百千万萬億亿만억]",
  SPACED_PRICE_SUFFIX,
].join("|");
/** One number with commas: groups of thousands (or lakhs), or a decimal comma outside a list such as `[1,2]`. */
const COMMA_IN_NUMBER = [
  String.raw`(?<=(?<!\d|\d[.,])\d{1,3}(?:,\d{2,3}){0,8}),(?=(?:\d{2,3},){0,8}\d{3}(?!,?\d))`,
  String.raw`(?<=(?<![\d\[\(\{]|\d[.,])\d{1,9}(?:\.\d{3}){0,4}),(?=\d{1,2}(?![,.]?\d))`,
].join("|");
/** What makes the digits on its two sides one number. "1 030" is one, but "5 100" may be two. */
const SEPARATOR = [
  String.raw`(?<=\d)[.^](?=\d)`,
  COMMA_IN_NUMBER,
  GROUP_SPACE,
  String.raw`(?<=(?<!\d)\d{1,3})(?: (?=0\d\d(?!\d))|'(?=\d{3}(?!\d)))`,
  String.raw`(?<=(?<![\d\/.])\d)\/(?=\d(?![\d\/]|\.\d))`,
].join("|");
const LEADING_DECIMAL_POINT = String.raw`(?<![\p{L}\p{N}.\)\]"'%])\.`;

const NO_DIGIT_BEFORE = String.raw`(?<!\p{Nd}|${SEPARATOR}|${LEADING_DECIMAL_POINT})`;
const UNSIGNED_START = String.raw`${NO_DIGIT_BEFORE}(?<!${MINUS_SIGN}\p{Sc}?)`;
const DIGIT_START = `${UNSIGNED_START}(?:(?<!${LETTER})|(?<=${PREFIX}))`;
const NO_DIGIT_AFTER = String.raw`(?!\p{N}|\^|${SEPARATOR}|${MAGNITUDE})`;
/** A following `t` or `x` and digit is a time, as in "2024-01-15t10:00", or a product. */
const DIGIT_END = String.raw`${NO_DIGIT_AFTER}(?:(?!${LETTER})|(?:${UNIT})(?![${LETTER}\d])|[xt]\d)`;

/** A price or a number with commas is a quantity, whose sign and suffix matter. */
function isIdentifier(phrase: string): boolean {
  return !/[\p{Sc},]/u.test(phrase) && (phrase.match(/\p{Nd}/gu)?.length ?? 0) >= MIN_IDENTIFIER_DIGITS;
}

/**
 * The pattern that must match where `phrase` starts, or undefined if it does not start with a number. With
 * `isForbidden`, a letter may precede it, unless it is one or two digits alone, as in "Q4" and "mp3".
 */
export function buildNumberStartPattern(phrase: string, isForbidden: boolean): string | undefined {
  if (/^\p{Nd}/u.test(phrase)) {
    if (!isForbidden || /^\p{Nd}{1,2}$/u.test(phrase)) return DIGIT_START;
    return isIdentifier(phrase) ? NO_DIGIT_BEFORE : UNSIGNED_START;
  }
  if (/^\p{Sc}\d/u.test(phrase)) return `(?<!${MINUS_SIGN})`;
  return /^[-.]\p{Sc}?\d/u.test(phrase) ? String.raw`(?<!\d)(?!${EM_DASH})` : undefined;
}

/**
 * The pattern that must match where `phrase` ends, or undefined if it does not end with a digit. With `isForbidden`, a
 * letter may follow an identifier.
 */
export function buildNumberEndPattern(phrase: string, isForbidden: boolean): string | undefined {
  if (!/\p{Nd}$/u.test(phrase)) return undefined;
  // Three zeros may be a group of thousands.
  return String.raw`(?:\.00?|,00)?${isForbidden && isIdentifier(phrase) ? NO_DIGIT_AFTER : DIGIT_END}`;
}
