/** Matches a fenced block, or else an inline span whose content is group 2. */
export const CODE = /```(?:(?!```).)+```|(?<![`\\])(`{1,2})(?!`)([^`\n]+(?:\n[^`\n]+)?)\1/gs;
export const BACKSLASH_ESCAPE = /\\([!-/:-@[-`{-~\n])/g;

const LINK_TEXT = String.raw`(?:[^[\]]|\[[^[\]]{0,200}\]){0,1000}`;
const LINK_TARGET = String.raw`(?:[^\s()]|\([^\s()]{0,200}\)){0,2000}(?: "[^"\n]{0,500}")?`;
const INLINE_LINK = new RegExp(String.raw`!?\[(${LINK_TEXT})\]\((${LINK_TARGET})\)`, "g");
/** Neither `matrix[i][j]` nor the citations `[1][2]`. */
const REFERENCE_LINK = /(?<![\w\]])\[(?!\d+\]\[\d)([^[\]]+)\]\[([^[\]]*)\]/g;
const AUTOLINK = /<((?:https?:\/\/|[\w.+-]+@)[^\s<>]+)>/g;
const BLOCKQUOTE_MARKER = /^ {0,3}(?:> ?)*> /gm;

const WORD_CHARACTER = String.raw`[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d_]`;

/** The content of a span. It contains no `delimiter`, which keeps the scan linear, and no blank line. */
function buildContentPattern(delimiter: string): string {
  return String.raw`((?:(?!${delimiter}|\n\n)[^])+)`;
}

const BOLD = String.raw`\*\*`;
const OUTER_UNDERSCORE = `(?<!${WORD_CHARACTER})_|_(?!${WORD_CHARACTER})`;
const POWER_OPERATOR = String.raw`(?<=\d)\*\*\d`;

const EMPHASIS = [
  // **bold**, but not `2**3 + 4**5`.
  String.raw`(?!${POWER_OPERATOR}[^*]*${POWER_OPERATOR})${BOLD}(?!\s)${buildContentPattern(BOLD)}(?<!\s)${BOLD}`,
  // Models also write `**bold **`, with a space on one side.
  String.raw`(?!${POWER_OPERATOR}|(?<=\s)${BOLD}\s[^*]*\s${BOLD}\s)${BOLD}${buildContentPattern(BOLD)}${BOLD}`,
  // *italic*, but not `2*3*4` or `*.ts`.
  String.raw`(?<![\d)*])\*(?![\s.])${buildContentPattern(String.raw`\*`)}(?<!\s)\*(?!(?<=\d\*)\d)`,
  // __bold__ and _italic_, but not `snake_case`.
  String.raw`(?<!${WORD_CHARACTER})_{2,3}(?![\s_])${buildContentPattern("__")}(?<!\s)_{2,3}(?!${WORD_CHARACTER})`,
  String.raw`(?<!${WORD_CHARACTER})_(?![\s_])${buildContentPattern(OUTER_UNDERSCORE)}(?<!\s)_(?!${WORD_CHARACTER})`,
  String.raw`~~(?![\s~])${buildContentPattern("~~")}~~`,
].map((pattern) => new RegExp(pattern, "gu"));

/** Writes punctuation as character references, which no later pass reads as markup. */
function encodePunctuation(text: string): string {
  return text.replace(/[$&*<>[\\\]_`{}~]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Removes the backticks around inline code, and encodes all code. A block keeps its fences, which a reader sees. */
export function encodeCode(text: string): string {
  return text.replace(CODE, (source, _delimiter, inline?: string) =>
    encodePunctuation(inline ?? (source.includes("\n") ? source : source.slice(3, -3))),
  );
}

export function encodeEscapes(text: string): string {
  return text.replace(BACKSLASH_ESCAPE, (_, character: string) => encodePunctuation(character));
}

/** Replaces each link with its text, and appends its target to `references`. */
export function removeLinks(text: string, references: string[]): string {
  function replaceLink(_source: string, label: string, target: string, index: number, whole: string): string {
    references.push(target);
    // A citation's number is not part of what precedes it, as in `$50[1](url)`.
    return /^\d+$/.test(label) && /[\p{L}\d.,)]/u.test(whole.charAt(index - 1)) ? `[${label}]` : label;
  }
  return text.replace(INLINE_LINK, replaceLink).replace(REFERENCE_LINK, replaceLink).replace(AUTOLINK, "$1");
}

export function removeEmphasis(text: string): string {
  return EMPHASIS.reduce((plain, pattern) => plain.replace(pattern, "$1"), text);
}

export function removeBlockquoteMarkers(text: string): string {
  return text.replace(BLOCKQUOTE_MARKER, "");
}
