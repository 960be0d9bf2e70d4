import { foldCharacters } from "../text/characters.ts";
import { removeMarkup } from "../text/markup.ts";
import { compilePattern } from "./matchers.ts";

const ANCHORED = /^(?:\(\?[a-zA-Z]+\))?(?:\^|\\A).*(?:\$|\\z)$/s;
const CHARACTER_RESTRICTION = /\[\^|\\[xP]|:ascii:|:print:| -~/;

/** As in `^[^*—]*$`, which every answer would pass once its asterisks and dashes were normalised. */
function isCharacterRestriction(source: string): boolean {
  return ANCHORED.test(source) && CHARACTER_RESTRICTION.test(source);
}

/** Whether the RE2 pattern `source` matches `answer` as written, or as a reader sees it. Case and lines are kept. */
export function isPatternFound(source: string, answer: string): boolean {
  const pattern = compilePattern(source);
  if (pattern.test(answer)) return true;
  if (isCharacterRestriction(source)) return false;
  const { text } = removeMarkup(answer);
  const views = new Set([text, ...[answer, text].map((view) => foldCharacters(view, { isCaseSensitive: true }))]);
  return views.values().some((view) => view !== answer && pattern.test(view));
}
