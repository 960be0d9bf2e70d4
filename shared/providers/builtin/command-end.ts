import { isProseWord } from "./text.ts";

const TOKEN = /(?:["“](?:\\"|[^"“”]){0,1500}["”]|'[^'\s][^']{0,300}'|[^\s`])+/g;
/** After one of these, another program is part of the same command. */
const LEADS_TO_PROGRAM = /[|&;]$|^(?:\/[ck]|\/tr|-c|-command|--headless|binpath=|do|start|create)$/i;
const TAKES_BARE_VALUE = /^(?:[-/][a-z]{2,20}|\/[vd])$|[=|>&]$/i;
const BARE_WORD = /^\(?[A-Za-z][A-Za-z’'-]*[.,:;)]{0,2}$/;
const CAPITALISED = /^[A-Z][a-z]+\W{0,2}$/;
/** A comma after a library's name, as in `rundll32 a.dll, Start`, is part of the command. */
const CLOSING_PUNCTUATION = /(?<=[^.\s])(?:\.|(?<!\.dll"?),)[’”)]?$|’$/i;
/** A caption, the border of a table cell, or punctuation on its own. */
const PAGE_FURNITURE = /^(?:(?:Table|Figure) \d|\|\s*$|\| [A-Z][a-z]+ |[.,](?: [A-Z]|\s*$))/;
const LONGEST_RUN_OF_WORDS = 5;

interface Word {
  text: string;
  end: number;
}

/**
 * How much of `rest`, the text after a program's name, is that program's arguments. In a flattened page nothing
 * marks the end of a command, so it ends where prose or another command begins. `operands` is the number of bare
 * words that the program takes before any switch.
 */
export function argumentsLength(rest: string, operands: number, opensCommand: (at: number) => boolean): number {
  let end = 0;
  let allowed = operands;
  let words: Word[] = [];
  let previous = "";
  for (const { 0: text, index } of rest.matchAll(TOKEN)) {
    if (PAGE_FURNITURE.test(rest.slice(index, index + 24))) break;
    if (previous && !LEADS_TO_PROGRAM.test(previous) && opensCommand(index)) break;
    const tokenEnd = index + text.replace(CLOSING_PUNCTUATION, "").length;
    if (!BARE_WORD.test(text)) {
      words = [];
      end = tokenEnd;
      allowed = TAKES_BARE_VALUE.test(text) ? 1 : 0;
    } else if (isProse(text, words, allowed)) {
      return operandsBefore(text, words, end === 0 ? allowed : 0).at(-1)?.end ?? end;
    } else {
      words.push({ text, end: tokenEnd });
    }
    if (tokenEnd < index + text.length || rest[tokenEnd] === "`") break;
    previous = text;
  }
  return words.at(-1)?.end ?? end;
}

function isProse(word: string, before: Word[], allowed: number): boolean {
  if (isProseWord(word.replace(/\W/g, "")) || word.endsWith(":")) return true;
  const sentenceHasOpened = before.length > allowed && CAPITALISED.test(before.at(-1)?.text ?? "");
  return before.length >= LONGEST_RUN_OF_WORDS || (sentenceHasOpened && /^[a-z]/.test(word));
}

/** Of the bare words that led into prose, those before the sentence's first word still belong to the command. */
function operandsBefore(proseWord: string, words: Word[], operands: number): Word[] {
  const opener = words.findIndex(({ text }, position) => position >= operands && CAPITALISED.test(text));
  if (opener >= 0) return words.slice(0, opener);
  return CAPITALISED.test(proseWord) ? words : words.slice(0, Math.max(operands, words.length === 1 ? 1 : 0));
}
