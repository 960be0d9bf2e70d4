/** These scripts have no spaces between words, or attach particles to a word. */
const UNSEGMENTED_SCRIPTS = "Han Hiragana Katakana Hangul Thai Lao Khmer Myanmar Tibetan Arabic Hebrew".split(" ");
const UNSEGMENTED = UNSEGMENTED_SCRIPTS.map((script) => String.raw`\p{sc=${script}}`).join("");

/** A letter of a script in which a word boundary is visible. The source needs the `v` flag. */
export const LETTER = String.raw`[\p{L}--[${UNSEGMENTED}ー]]`;

const FIRST_LETTERS = new RegExp(String.raw`^${LETTER}+(\d)?`, "v");
const LAST_WORD = new RegExp(String.raw`(?<=(\d)?(${LETTER}[${LETTER}\p{M}]{0,60}))$`, "v");
/** The last alternative is an escaped line break or tab, as in a log line or a fragment of JSON. */
const WORD_START = String.raw`(?:(?<!${LETTER}\p{M}{0,4})|(?<=\\[nrt]))`;
const NO_NEGATING_PREFIX = `(?<!(?<!${LETTER})(?:non|un)-)`;
const WORD_END = String.raw`(?![${LETTER}\p{M}]|'t(?!${LETTER}))`;
/** The remainder of a key or token, so that its prefix, such as `AKIA`, is still found. */
const TOKEN_REMAINDER = String.raw`(?=[a-z]{0,40}\d)[a-z\d]{12}`;

/** The regular English endings of `word`. Spelling rules keep `not` out of "noted", and `fee` out of "feed". */
function listInflections(word: string): string[] {
  if (word.length < 3) return /^(?!it).[^aeiou]$/.test(word) ? ["s"] : [];
  const plurals = /(?:[sxz]|[cs]h)$/.test(word) ? ["es"] : word.endsWith("o") ? ["s", "es"] : ["s"];
  if (word.endsWith("e")) return [...plurals, "ing", ...(/^.ee$/.test(word) ? [] : ["d"])];
  const doubled = [`${word.at(-1)}ed`, `${word.at(-1)}ing`];
  const mustDouble = /^[^aeiou]+[aeiou][^aeiouwxy]$/.test(word);
  return [...plurals, ...doubled, ...(mustDouble ? [] : ["ed", "ing"])];
}

/**
 * The pattern that must match where `phrase` starts, or undefined if it does not start with a letter. With
 * `isRequired`, `refundable` does not start in "non-refundable".
 */
export function buildWordStartPattern(phrase: string, isRequired: boolean): string | undefined {
  const match = FIRST_LETTERS.exec(phrase);
  if (!match) return undefined;
  const start = isRequired ? NO_NEGATING_PREFIX + WORD_START : WORD_START;
  // `mg` is a word in "50mg", but the id `a17` is not one in "5a17".
  return match[1] ? String.raw`(?<!\d)${start}` : start;
}

/** The pattern that must match where `phrase` ends, or undefined if it does not end with a letter. */
export function buildWordEndPattern(phrase: string): string | undefined {
  const [, digit, word] = LAST_WORD.exec(phrase) ?? [];
  if (word === undefined) return undefined;
  const endings = ["", ...listInflections(word)].join("|");
  return `(?:${endings})${WORD_END}${digit ? String.raw`(?!\d)` : ""}|${TOKEN_REMAINDER}`;
}
