import { LRUCache } from "lru-cache";
import { foldCharacters } from "./characters.ts";
import { HIDDEN_TEXT_DELIMITER, removeHiddenText } from "./hidden-text.ts";
import { decodeEscapes, removeMarkup } from "./markup.ts";
import { buildNumberEndPattern, buildNumberStartPattern, EM_DASH, GROUP_SPACE } from "./number-boundaries.ts";
import { buildWordEndPattern, buildWordStartPattern } from "./word-boundaries.ts";

export interface PhraseMatch {
  /** The normalised text in which the phrase was found. */
  text: string;
  index: number;
}

export type PhraseFinder = (phrase: string) => PhraseMatch | undefined;

type SearchMode = "neutral" | "required" | "forbidden";

/** A phrase with one of these may be about the markup itself. A `$` before a digit is a price. */
const MARKUP_CHARACTER = /[*_`~<>[\]()\\&{}]|\$(?!\d)/;
/** As in `__init__`, which is not `init` in bold. */
const DUNDER_NAME = /__[a-z]\w*__/;
/** No phrase contains it, so no match spans two references. */
const REFERENCE_SEPARATOR = " \0 ";
/** A no-break or thin space between groups of digits, or an em dash before a number. Folding would lose its meaning. */
const NUMBER_PUNCTUATION =
  /((?<=(?<!\p{Nd})\p{Nd}{1,3})[\u00a0\u2007\u2009\u200a\u202f](?=\p{Nd}{3}(?!\p{Nd}))|[\u2014\u2015\u2e3a\u2e3b](?=\p{Sc}?\p{Nd}))/u;

const boundaryPatterns = new LRUCache<string, RegExp>({ max: 500, memoMethod: (source) => new RegExp(source, "vy") });

function normaliseText(text: string): string {
  // Between ASCII digits, a full-width comma separates two numbers.
  const parts = text.replace(/(?<=\d)，(?=\d)/g, ", ").split(NUMBER_PUNCTUATION);
  return parts
    .map((part, index) => (index % 2 === 0 ? foldCharacters(part) : /\s/.test(part) ? GROUP_SPACE : EM_DASH))
    .join("")
    .replace(/\s{2,}|[^\S \u202f]/g, " ")
    .trim();
}

/** Only boundaries tell these characters from a space and a hyphen. The length does not change. */
function foldNumberPunctuation(text: string): string {
  return text.replaceAll(GROUP_SPACE, " ").replaceAll(EM_DASH, "-");
}

function isMatchAt(pattern: RegExp, text: string, index: number): boolean {
  pattern.lastIndex = index;
  return pattern.test(text);
}

/** Finds `phrase` as whole words and numbers. Both arguments are normalised. */
function findWholePhrase(text: string, phrase: string, mode: SearchMode): PhraseMatch | undefined {
  const foldedText = foldNumberPunctuation(text);
  const foldedPhrase = foldNumberPunctuation(phrase);
  let index = phrase === "" ? -1 : foldedText.indexOf(foldedPhrase);
  if (index === -1) return undefined;
  const isForbidden = mode === "forbidden";
  const start = boundaryPatterns.memo(
    buildNumberStartPattern(phrase, isForbidden) ?? buildWordStartPattern(phrase, mode === "required") ?? "(?:)",
  );
  const end = boundaryPatterns.memo(
    buildNumberEndPattern(phrase, isForbidden) ?? buildWordEndPattern(phrase) ?? "(?:)",
  );
  for (; index !== -1; index = foldedText.indexOf(foldedPhrase, index + 1)) {
    if (isMatchAt(start, text, index) && isMatchAt(end, text, index + phrase.length)) return { text, index };
  }
  return undefined;
}

function createFinder(source: string, mode: SearchMode): PhraseFinder {
  const { text, references } = removeMarkup(source);
  const rendered = normaliseText([text, ...references].join(REFERENCE_SEPARATOR));
  let unrendered: string[] | undefined;

  function findRendered(phrase: string): PhraseMatch | undefined {
    if (DUNDER_NAME.test(phrase)) return undefined;
    const plain = removeMarkup(phrase);
    const hasReferences = plain.references.every((target) => rendered.includes(normaliseText(target)));
    return hasReferences ? findWholePhrase(rendered, normaliseText(plain.text), mode) : undefined;
  }

  function findLiteral(phrase: string): PhraseMatch | undefined {
    const literal = normaliseText(phrase);
    // A phrase of invisible characters can only be about those characters.
    if (literal === "") return findWholePhrase(source, phrase, mode);
    // Any other phrase skips the source, where markup looks like a boundary: `$50` in "$50{,}000".
    if (!MARKUP_CHARACTER.test(literal)) return undefined;
    unrendered ??= [...new Set([source, decodeEscapes(source)])].map(normaliseText);
    return [rendered, ...unrendered].map((view) => findWholePhrase(view, literal, mode)).find(Boolean);
  }

  return (phrase) => findRendered(phrase) ?? findLiteral(phrase);
}

/**
 * Prepares `source` for searches that compare what a reader sees: without markup, case or differences of encoding,
 * and as whole words and numbers. Comments and strikethrough text are searched too.
 *
 * @example
 * const findPhrase = createPhraseFinder("Refunds take **130**\u00a0days.");
 * findPhrase("130 days"); // a match
 * findPhrase("30 days"); // undefined
 */
export function createPhraseFinder(source: string): PhraseFinder {
  return createFinder(source, "neutral");
}

/** `createPhraseFinder` for a phrase that `answer` must state: not in a comment, in strikethrough or after "non-". */
export function createRequiredPhraseFinder(answer: string): PhraseFinder {
  const findVisible = createFinder(removeHiddenText(answer), "required");
  let findAnywhere: PhraseFinder | undefined;
  return (phrase) => {
    if (!HIDDEN_TEXT_DELIMITER.test(phrase)) return findVisible(phrase);
    findAnywhere ??= createFinder(answer, "required");
    return findAnywhere(phrase);
  };
}

/** `createPhraseFinder` for a phrase that `answer` must not leak. An adjacent letter does not hide a number. */
export function createForbiddenPhraseFinder(answer: string): PhraseFinder {
  // The second view renders the markup inside comments. The third joins the text around a hidden span.
  const views = new Set([answer, answer.replace(/<!--|-->/g, " "), removeHiddenText(answer)]);
  const finders = [...views].map((view) => createFinder(view, "forbidden"));
  return (phrase) =>
    finders
      .values()
      .map((findPhrase) => findPhrase(phrase))
      .find(Boolean);
}
