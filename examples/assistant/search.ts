import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import MiniSearch from "minisearch";

export interface Passage {
  /** Such as `docs/providers.md#prices`. */
  source: string;
  heading: string;
  text: string;
}

export type Search = (query: string) => Passage[];

const RESULTS = 3;
/** A passage must hold this share of a query's words, or the docs do not cover the topic. */
const MIN_COVERAGE = 0.5;
const STOP_WORDS = new Set(
  "a about an and are at be by can do does for from how i if in is it me my of on or should the there to what when where which who why with".split(
    " ",
  ),
);

function tokenize(text: string): string[] {
  return text.match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** Drops a plural's s, which is all the stemming that these pages need. */
function processTerm(term: string): string | null {
  const word = term.toLowerCase();
  return STOP_WORDS.has(word) ? null : word.replace(/(?<=\w{3})s$/, "");
}

/** One passage for each heading. A `#` line in a code block is a comment. */
function passagesOf(file: string, markdown: string): Passage[] {
  const passages: Passage[] = [];
  let isCode = false;
  for (const line of markdown.split(/\r?\n/)) {
    if (line.startsWith("```")) isCode = !isCode;
    const heading = isCode ? undefined : /^#+ (.+)/.exec(line)?.[1];
    const current = passages.at(-1);
    if (heading)
      passages.push({ source: `docs/${file}#${tokenize(heading).join("-").toLowerCase()}`, heading, text: "" });
    else if (current) current.text += `${line}\n`;
  }
  return passages.map((passage) => ({ ...passage, text: passage.text.trim() })).filter(({ text }) => text !== "");
}

function indexPassages(passages: Passage[]): Search {
  const index = new MiniSearch({ fields: ["heading", "text"], tokenize, processTerm });
  index.addAll(passages.map((passage, id) => ({ ...passage, id })));
  return (query) => {
    const words = new Set(tokenize(query).flatMap((term) => processTerm(term) ?? []));
    return index
      .search(query, { boost: { heading: 2 } })
      .filter(({ queryTerms }) => queryTerms.length >= words.size * MIN_COVERAGE)
      .slice(0, RESULTS)
      .flatMap(({ id }) => passages[id] ?? []);
  };
}

/** Searches a folder of Markdown as it is now, so an edit to a page shows in the next run. */
export function searchIn(folder: string): Search {
  let indexed: { content: string; search: Search } | undefined;
  return (query) => {
    const files = readdirSync(folder).filter((file) => file.endsWith(".md"));
    const pages = files.sort().map((file) => ({ file, text: readFileSync(join(folder, file), "utf8") }));
    const content = JSON.stringify(pages);
    if (indexed?.content !== content) {
      indexed = { content, search: indexPassages(pages.flatMap(({ file, text }) => passagesOf(file, text))) };
    }
    return indexed.search(query);
  };
}
