import { wordSet } from "./text.ts";

const TOKEN = /@"[^"\n]{0,1000}"|@'[^'\n]{0,1000}'|"(?:\\.|[^"\\\n]){0,1000}"|(?<!\w)'[^'\n]{0,300}'|```|[\w.]+|\S/g;
const KEYWORDS = wordSet(`
  and as asc between by contains count desc distinct endswith eval extend fields filter from has has_all has_any in
  join kind let like limit matches not on or order project regex rename sort startswith stats summarize table take top
  union where with`);
const EXPECTS_MORE = /^[|,;=([{<>!~+:-]$/;
const CONTINUES_LINE = /^(?:[|)\]}[]|(?:and|or|not|by|on|where|from|until)$)/i;
const PROSE = /^(?:“|\/\/ ?[A-Za-z]|https?:|([A-Z][\w-]{0,30}):? ([A-Za-z][\w-]{0,30})[,:]? [A-Za-z(])/;

/** How much of `text`, which opens with a query, is that query. */
export function queryLength(text: string): number {
  let end = 0;
  let depth = 0;
  let previous = "|";
  for (const match of text.matchAll(TOKEN)) {
    const [token] = match;
    if (match.index < end) continue;
    if (token === "```" || (token === "`" && depth === 0 && !/\w/.test(text[match.index + 1] ?? ""))) break;
    const space = text.slice(end, match.index);
    const comment = commentLength(text, match.index);
    if (comment > 0 && !/\n\s*\n/.test(space)) {
      end = match.index + comment;
      continue;
    }
    if (space && !expectsMore(previous) && leavesQuery(text, match, space, depth)) break;
    if (depth > 0 && /\n\s*\n/.test(space)) break;
    if ("([{".includes(token)) depth += 1;
    if (")]}".includes(token)) depth = Math.max(0, depth - 1);
    end = match.index + token.length;
    previous = token;
  }
  return end;
}

function expectsMore(token: string): boolean {
  return EXPECTS_MORE.test(token) || (KEYWORDS.has(token.toLowerCase()) && !/^(?:asc|desc|count)$/i.test(token));
}

function leavesQuery(text: string, match: RegExpExecArray, space: string, depth: number): boolean {
  if (space.includes("\n")) return depth === 0 && !CONTINUES_LINE.test(match[0]) && !/^\r?\n[ \t]+$/.test(space);
  const prose = PROSE.exec(text.slice(match.index, match.index + 70));
  return prose !== null && !KEYWORDS.has(prose[1]?.toLowerCase() ?? "");
}

/** A comment runs to the end of its line or, once lines are flattened, to the next pipe. */
function commentLength(text: string, at: number): number {
  if (!text.startsWith("//", at) || text[at - 1] === ":") return 0;
  return /^[^|\n]{0,120}?(?=\s?\||\r?\n)/.exec(text.slice(at, at + 124))?.[0].length ?? 0;
}
