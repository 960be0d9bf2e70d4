import { CODE } from "./markdown.ts";

/** No body may contain its own opening delimiter, which keeps the scan linear. */
const HIDDEN_SPAN = [
  "<!--(?:(?!<!--|-->).)*-->",
  String.raw`(?<!~)~~(?![\s~])(?:(?!~~|\n\n).)+(?<!\s)~~(?!~)`,
  ...["del", "s", "strike"].map((name) => String.raw`<${name}(?:\s[^<>]{0,300})?>(?:(?!</?${name}[\s>]).)*</${name}>`),
].join("|");
const LITERAL_OR_HIDDEN = new RegExp(String.raw`${CODE.source}|\\[\\<~]|(?<hidden>${HIDDEN_SPAN})`, "gis");

/** Matches a delimiter of the spans that `removeHiddenText` removes. */
export const HIDDEN_TEXT_DELIMITER = /<!--|-->|~~|<\/?(?:del|s|strike)\b/i;

/**
 * Removes HTML comments and strikethrough spans, with their content. Code and escaped delimiters stay.
 *
 * @example removeHiddenText("~~30 days~~ 14 days") // " 14 days"
 */
export function removeHiddenText(source: string): string {
  return source.replace(LITERAL_OR_HIDDEN, (match, ...rest) => (rest.at(-1).hidden === undefined ? match : ""));
}
