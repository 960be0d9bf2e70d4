const INLINE_TAGS = "a|abbr|b|cite|code|del|em|font|i|img|ins|kbd|mark|s|small|span|strike|strong|sub|sup|tt|u|var|wbr";
const BLOCK_TAGS = "blockquote|br|details|div|h[1-6]|hr|li|ol|p|pre|summary|table|tbody|td|th|thead|tr|ul";
const ATTRIBUTE_VALUE = String.raw`"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+`;
/** Only known names count, so `List<String>` and `<placeholder>` stay text. */
const TAG = new RegExp(
  String.raw`</?(?:${INLINE_TAGS}|(${BLOCK_TAGS}))((?:\s+[\w:-]+=(?:${ATTRIBUTE_VALUE})){0,20})\s*/?>`,
  "gi",
);
const CONTENT_ATTRIBUTE = new RegExp(String.raw`\s(?:href|src|alt|title)=(${ATTRIBUTE_VALUE})`, "gi");
const COMMENT = /<!--([^<>]*)-->/g;
const SCRIPT_DIGITS = /<su([bp])>(\d+)<\/su[bp]>/gi;

/** Without this, 10<sup>2</sup> would become 102. */
function renderScriptDigits(_source: string, kind: string, digits: string): string {
  const glyphs = kind.toLowerCase() === "p" ? "⁰¹²³⁴⁵⁶⁷⁸⁹" : "₀₁₂₃₄₅₆₇₈₉";
  return digits.replace(/\d/g, (digit) => glyphs.charAt(Number(digit)));
}

/** Removes formatting tags and comments. URLs, titles and comment text are appended to `references`. */
export function removeHtml(text: string, references: string[]): string {
  return text
    .replace(SCRIPT_DIGITS, renderScriptDigits)
    .replace(COMMENT, (_, comment: string) => {
      references.push(comment);
      return "";
    })
    .replace(TAG, (_, blockName: string | undefined, attributes: string) => {
      for (const [, value = ""] of attributes.matchAll(CONTENT_ATTRIBUTE)) {
        references.push(value.replace(/^["']|["']$/g, ""));
      }
      return blockName ? "\n" : "";
    });
}
