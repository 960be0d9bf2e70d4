import { decodeHTMLStrict } from "entities/decode";
import { parseJson } from "../extraction/json.ts";
import { removeHtml } from "./html.ts";
import { removeLatex } from "./latex.ts";
import {
  BACKSLASH_ESCAPE,
  encodeCode,
  encodeEscapes,
  removeBlockquoteMarkers,
  removeEmphasis,
  removeLinks,
} from "./markdown.ts";

export interface PlainText {
  text: string;
  /** What is outside the flow of `text`: link targets, titles and comments. */
  references: string[];
}

/** A string in the position of a JSON value. A quoted Windows path in prose is in no such position. */
const JSON_STRING = /(?<=^|(?:":|[[,])\s{0,40})"[^"\\\n]*(?:\\.[^"\\\n]*)*"/g;

/** In JSON, `\n` separates two words and `\u2011` is a hyphen. */
function decodeJsonStrings(text: string): string {
  return text.replace(JSON_STRING, (source) => {
    const value = source.includes("\\") ? parseJson(source) : undefined;
    return value === undefined ? source : `"${value}"`;
  });
}

/**
 * The text that a reader sees once Markdown, HTML and LaTeX are rendered. It takes linear time. A CommonMark parser
 * would not do: it reads `2*3*4` as 234, and knows no LaTeX.
 *
 * @example removeMarkup("**\\$50** for [30&nbsp;days](/terms)") // { text: "$50 for 30\u00a0days", references: ["/terms"] }
 */
export function removeMarkup(source: string): PlainText {
  const references: string[] = [];
  const encoded = encodeEscapes(removeLatex(encodeCode(decodeJsonStrings(source))));
  const text = removeEmphasis(removeHtml(removeLinks(removeBlockquoteMarkers(encoded), references), references));
  return { text: decodeHTMLStrict(text), references: references.map(decodeHTMLStrict) };
}

/** Decodes backslash escapes and character references, and leaves all other markup. */
export function decodeEscapes(source: string): string {
  return decodeHTMLStrict(source.replace(BACKSLASH_ESCAPE, "$1"));
}
