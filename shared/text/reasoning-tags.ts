/** A block with one of these names is reasoning wherever it stands. */
const PRIVATE_NAMES = "think|thinking|thought|thoughts|scratchpad|inner_monologue|seed:think|mm:think";
/** After the start of an answer, a block with one of these names is a section of it. */
const SECTION_NAMES = "reasoning|analysis|reflection";
const NAMES = `${PRIVATE_NAMES}|${SECTION_NAMES}`;

/** The source of a pattern for any opening or closing tag. It has no capture group, and needs the `i` flag. */
export const REASONING_TAG = [
  String.raw`<(?:${NAMES})(?:\s[^<>]{0,300})?(?<!/)>`,
  String.raw`</(?:${NAMES})\s{0,8}>`,
  String.raw`\[/?think\](?!\()`,
  "◁/?think▷",
  String.raw`<\|(?:(?:begin|end)_of_thought|(?:start|end)_thinking)\|>`,
].join("|");

const NAME = new RegExp(`(?:${NAMES})(?![a-z])`, "i");
const SECTION_NAME = new RegExp(`^(?:${SECTION_NAMES})$`);

export interface ReasoningTag {
  name: string;
  isClosing: boolean;
  isSectionName: boolean;
}

/** `source` is a match of `REASONING_TAG`. */
export function parseReasoningTag(source: string): ReasoningTag {
  const name = NAME.exec(source)?.[0].toLowerCase() ?? "";
  return { name, isClosing: /^.(?:\/|\|end)/i.test(source), isSectionName: SECTION_NAME.test(name) };
}

/** The range of the first tag at or after `from` that closes `name`. A tag in backticks is only quoted. */
export function findClosingTag(text: string, name: string, from: number): { start: number; end: number } | undefined {
  const pattern = new RegExp(REASONING_TAG, "gi");
  pattern.lastIndex = from;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const tag = parseReasoningTag(match[0]);
    const isQuoted = text[match.index - 1] === "`" && text[pattern.lastIndex] === "`" && text[match.index - 2] !== "`";
    if (tag.isClosing && tag.name === name && !isQuoted) return { start: match.index, end: pattern.lastIndex };
  }
  return undefined;
}
