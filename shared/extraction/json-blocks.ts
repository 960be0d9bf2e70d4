import { findClosingTag, parseReasoningTag, REASONING_TAG } from "../text/reasoning-tags.ts";
import { isValidEscape, repairBackslashes } from "./backslashes.ts";
import { type JsonValue, parseJson } from "./json.ts";
import type { Span } from "./search.ts";

export const MAX_NESTING = 64;
export const MAX_BLOCKS = 10_000;

/** An outermost stretch of a reply that sets out to be JSON. What is nested in it is never read alone. */
export type JsonBlock = Span & ({ value: JsonValue } | { fault: "cut_off" | "invalid" | "too_deep" });

type JsonParser = (text: string) => JsonValue | undefined;

/** Followed by what a JSON string cannot hold, so the tag is not an item's text. */
const REASONING_END = new RegExp(String.raw`(?=./|<\|end)(?:${REASONING_TAG})(?= *(?:[\r\n]|\{\s*"\w))`, "gi");
const JSON_START = String.raw`\{(?=\s*(?:["'}/]|\w+\s*:|$))|\[(?=\s*(?:["'{[\]\d]|$))`;
const LANDMARK = new RegExp(`(${REASONING_TAG})|${JSON_START}`, "gi");
const AFTER_STRING = /^\s*(?:,\s*["{]|[}\]]\s*(?:[,}\]`]|$))/;

/** The offset of a string's closing quote, or of the end of its line if it has none. */
function stringEnd(text: string, from: number): number {
  let isUnescaped = false;
  for (let index = from; index < text.length; index++) {
    const char = text[index];
    if (char === '"' || char === "\n") return index;
    if (char !== "\\") continue;
    // In `"C:\Temp\",` the last backslash ends the path; it does not escape the quote.
    if (isUnescaped && text[index + 1] === '"' && AFTER_STRING.test(text.slice(index + 2, index + 80)))
      return index + 1;
    isUnescaped ||= !isValidEscape(text, index);
    index++;
  }
  return text.length;
}

function readBlock(text: string, start: number, parse: JsonParser): JsonBlock {
  let repaired = "";
  let copied = start;
  let depth = 0;
  let deepest = 0;
  for (let index = start; index < text.length; index++) {
    const char = text[index];
    if (char === '"') {
      const end = stringEnd(text, index + 1);
      repaired += text.slice(copied, index + 1) + repairBackslashes(text.slice(index + 1, end));
      copied = end;
      index = end;
    } else if (char === "{" || char === "[") {
      deepest = Math.max(deepest, ++depth);
    } else if ((char === "}" || char === "]") && --depth === 0) {
      const span = { start, end: index + 1 };
      if (deepest > MAX_NESTING) return { ...span, fault: "too_deep" };
      const value = parse(repaired + text.slice(copied, span.end));
      return value === undefined ? { ...span, fault: "invalid" } : { ...span, value };
    } else if (char === "`" && text.startsWith("```", index)) {
      return { start, end: index, fault: "invalid" };
    }
  }
  return { start, end: text.length, fault: deepest > MAX_NESTING ? "too_deep" : "cut_off" };
}

function searchFrom(pattern: RegExp, text: string, from: number): RegExpExecArray | null {
  pattern.lastIndex = from;
  return pattern.exec(text);
}

/** A broken draft can run over the tag that ends the reasoning. */
function resumeAfter(text: string, block: JsonBlock): number {
  if ("value" in block) return block.end;
  const tag = [...text.slice(block.start, block.end).matchAll(REASONING_END)].at(-1);
  return tag ? block.start + tag.index : block.end;
}

/** The JSON outside a reply's reasoning, and whether anything is outside it at all. Null past `MAX_BLOCKS`. */
export function findJsonBlocks(
  text: string,
  parse: JsonParser = parseJson,
): { blocks: JsonBlock[]; hasAnswer: boolean } | null {
  let blocks: JsonBlock[] = [];
  let hasAnswer = false;
  let position = 0;
  for (let read = 0; read <= MAX_BLOCKS;) {
    const landmark = searchFrom(LANDMARK, text, position);
    hasAnswer ||= text.slice(position, landmark?.index).trim() !== "";
    if (!landmark) return { blocks, hasAnswer };
    const [mark, tagSource] = landmark;
    const tag = tagSource && parseReasoningTag(tagSource);
    if (!tag) {
      const block = readBlock(text, landmark.index, parse);
      blocks.push(block);
      read++;
      hasAnswer = true;
      position = resumeAfter(text, block);
    } else if (tag.isClosing) {
      // Some servers put the opening tag in the prompt, so all that came before was reasoning.
      blocks = [];
      hasAnswer = false;
      position = landmark.index + mark.length;
    } else {
      position = findClosingTag(text, tag.name, landmark.index)?.end ?? text.length;
    }
  }
  return null;
}
