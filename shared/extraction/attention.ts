import type { Span } from "./search.ts";

const MAX_SNIPPETS = 20;
const CHARS_BEFORE = 100;
const CHARS_AFTER = 200;

/** Patterns are plain phrases, so no config can make the search slow. */
function phrasePattern(phrases: readonly string[]): RegExp {
  const anyOf = (some: string[]): string => some.map(RegExp.escape).join("|") || "(?!)";
  const startsWord = (phrase: string): boolean => /^\w/.test(phrase);
  const others = phrases.filter((phrase) => !startsWord(phrase));
  // One test for a word's start, and not one for each phrase, halves the time.
  return new RegExp(`${anyOf(others)}|\\b(?:${anyOf(phrases.filter(startsWord))})`, "gi");
}

/** The hit's line, or as much of it as is near. */
function windowAround(text: string, index: number, earliest: number): Span {
  const from = Math.max(earliest, index - CHARS_BEFORE);
  const ahead = text.slice(index, index + CHARS_AFTER);
  const lineEnd = ahead.indexOf("\n");
  return {
    start: from + text.slice(from, index).lastIndexOf("\n") + 1,
    end: index + (lineEnd === -1 ? ahead.length : lineEnd),
  };
}

/** The passages with the most hits, in the article's order. Many snippets would drown the article, so they are few. */
export function attentionSnippets(text: string, phrases: readonly string[], maxChars: number): string[] {
  const windows: (Span & { hits: number })[] = [];
  for (const { index } of text.matchAll(phrasePattern(phrases))) {
    const last = windows.at(-1);
    if (last && index < last.end) last.hits++;
    else windows.push({ ...windowAround(text, index, last?.end ?? 0), hits: 1 });
  }
  const chosen = new Map<string, number>();
  let room = maxChars;
  for (const { start, end } of windows.sort((a, b) => b.hits - a.hits)) {
    if (chosen.size === MAX_SNIPPETS) break;
    const snippet = text.slice(start, end).trim().toWellFormed();
    if (!snippet || snippet.length > room || chosen.has(snippet)) continue;
    chosen.set(snippet, start);
    room -= snippet.length;
  }
  return [...chosen].sort(([, a], [, b]) => a - b).map(([snippet]) => snippet);
}
