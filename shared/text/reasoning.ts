import { parseJson } from "../extraction/json.ts";
import { extractFinalChannel } from "./harmony.ts";
import { CODE } from "./markdown.ts";
import { findClosingTag, parseReasoningTag, REASONING_TAG } from "./reasoning-tags.ts";

const CONTEXT_CHARS = 40;
const MAX_PASSES = 4;
const NEXT_TAG = new RegExp(REASONING_TAG, "gi");

/** What follows a tag that is the subject or object of a sentence. */
const MENTION_SUFFIX =
  /^(?:[,;:)]|(?:\.{3}|…)<\/\w+> [a-z]|\.(?:\s|$)| (?:tags?|tokens?|blocks?|elements?|markers?|sections?|(?:and|or) [<[]|is (?:an?|the|used|how|where)\b|are|marks|opens|closes|starts|ends|begins|wraps|holds|contains|denotes|indicates|means)(?![a-z]))/;
const MENTION_PREFIX =
  /(?:\b(?:an?|the|with|by|is|and|or|use|uses|emits?|like|as|tag|token|until|after|before):? |(?:^|\s)["'“‘(`]|\\)$/;
const SENTENCE_START = /(?:[.!?。]["')*]{0,3}\s*|(?<![:\s])\s*\n\s*|^\s*)$/;
const REASONING_START = /^(?:[\r\n\p{L}\d]| \p{Lu}|\s*$)/u;
/** An opening tag after this text starts a block, and is not a word of a sentence. */
const BLOCK_START = /(?:^|[:\n])\s*$/;
const EXAMPLE_PREFIX = /(?:\b(?:such as|e\.g\.,?) |\\)$/;
const TAG_NOUN = /^ (?:tags?|tokens?|blocks?|elements?|markers?|sections?|pairs?)(?![a-z])/;
/** The words that stand for reasoning in a description of the format, or that join two tags in a sentence. */
const PLACEHOLDER_WORD =
  /^(?:your|the|some|model|s|internal|hidden|private|reasoning|thoughts?|thinking|process|chain|of|steps?|by|text|content|goes|here|and|or|to)$/;
const MAX_PLACEHOLDER_CHARS = 80;

interface Context {
  before: string;
  after: string;
}

function isMention({ before, after }: Context): boolean {
  return MENTION_PREFIX.test(before) || MENTION_SUFFIX.test(after);
}

/** Whether the sentence continues after an opening tag, as in "emits <think> first". */
function isOpeningMention({ before, after }: Context): boolean {
  return MENTION_SUFFIX.test(after) || (MENTION_PREFIX.test(before) && /^(?: [a-z]|["'”’)])/.test(after));
}

function isClosingMention({ before, after }: Context): boolean {
  return MENTION_SUFFIX.test(after) || (MENTION_PREFIX.test(before) && /^(?: [a-z]|["'”’]|$)/.test(after));
}

/** As in `<think>...</think>`, `<think>your reasoning here</think>` and `<think> and </think>`. */
function isPlaceholderContent(content: string): boolean {
  if (content.length > MAX_PLACEHOLDER_CHARS) return false;
  return (content.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).every((word) => PLACEHOLDER_WORD.test(word));
}

/** Whether the answer clearly describes or quotes a closed pair of tags. Any other closed pair is reasoning. */
function isPairMention(opening: Context, content: string, closing: Context, hasAnswer: boolean): boolean {
  if (isOpeningMention(opening) && isClosingMention(closing)) return true;
  if (!hasAnswer) return isPlaceholderContent(content) && MENTION_SUFFIX.test(closing.after);
  if (MENTION_PREFIX.test(opening.before) && TAG_NOUN.test(opening.after)) return true;
  if (/["'“‘`]$/.test(opening.before) && /^["'”’`]/.test(closing.after)) return true;
  if (EXAMPLE_PREFIX.test(opening.before)) return true;
  if (SENTENCE_START.test(opening.before)) return isPlaceholderContent(content) && TAG_NOUN.test(closing.after);
  // A model with its reasoning turned off writes an empty block.
  if (BLOCK_START.test(opening.before)) return content.trim() !== "" && isPlaceholderContent(content);
  return isPlaceholderContent(content) || TAG_NOUN.test(closing.after);
}

/** Whether an opening tag that is never closed starts reasoning, which then runs to the end of the reply. */
function isUnclosedReasoning({ before, after }: Context, hasAnswer: boolean): boolean {
  if (MENTION_SUFFIX.test(after)) return false;
  return !hasAnswer || (SENTENCE_START.test(before) && REASONING_START.test(after));
}

/** Whether the first tag at or after `from` opens `name`. */
function isReopened(reply: string, name: string, from: number): boolean {
  NEXT_TAG.lastIndex = from;
  const [source] = NEXT_TAG.exec(reply) ?? [];
  const tag = source === undefined ? undefined : parseReasoningTag(source);
  return tag?.name === name && !tag.isClosing;
}

function removeReasoningBlocks(reply: string): string {
  const pattern = new RegExp(`${CODE.source}|(?<tag>${REASONING_TAG})`, "gis");
  /** Names that were opened in the answer's own text, so that their closing tags belong to it too. */
  const retainedNames = new Set<string>();
  const closingTags = new Map<string, ReturnType<typeof findClosingTag>>();
  let answer = "";
  let copiedUntil = 0;
  let scannedUntil = 0;
  let hasAnswer = false;

  /** Reuses the last result while it is still ahead, so that many opening tags take linear time. */
  function findNextClosingTag(name: string, from: number): ReturnType<typeof findClosingTag> {
    const isStale = !closingTags.has(name) || (closingTags.get(name)?.start ?? Infinity) < from;
    if (isStale) closingTags.set(name, findClosingTag(reply, name, from));
    return closingTags.get(name);
  }

  function getContext(start: number, end: number): Context {
    return {
      before: reply.slice(Math.max(copiedUntil, start - CONTEXT_CHARS), start),
      after: reply.slice(end, end + CONTEXT_CHARS),
    };
  }

  /** Whether the opening tag that ends at index `end` starts reasoning. */
  function isReasoningStart(name: string, context: Context, end: number): boolean {
    const closing = findNextClosingTag(name, end);
    if (!closing) return isUnclosedReasoning(context, hasAnswer);
    // The closing tag belongs to the later opening tag.
    if (isOpeningMention(context) && isReopened(reply, name, end)) return false;
    const content = reply.slice(end, Math.min(closing.start, end + MAX_PLACEHOLDER_CHARS + 1));
    return !isPairMention(context, content, getContext(closing.start, closing.end), hasAnswer);
  }

  for (let match = pattern.exec(reply); match; match = pattern.exec(reply)) {
    if (!match.groups?.tag) continue;
    const [start, end] = [match.index, pattern.lastIndex];
    const { name, isClosing, isSectionName } = parseReasoningTag(match[0]);
    const context = getContext(start, end);
    hasAnswer ||= reply.slice(scannedUntil, start).trim() !== "";
    scannedUntil = start;
    if (isClosing) {
      if (retainedNames.delete(name) || isMention(context)) continue;
      // Some servers put the opening tag in the prompt, so everything before this tag is reasoning.
      answer = "";
      hasAnswer = false;
      copiedUntil = scannedUntil = end;
      continue;
    }
    if (!(hasAnswer && isSectionName) && isReasoningStart(name, context, end)) {
      answer += reply.slice(copiedUntil, start);
      copiedUntil = scannedUntil = pattern.lastIndex = findNextClosingTag(name, end)?.end ?? reply.length;
    } else {
      retainedNames.add(name);
    }
  }
  return copiedUntil === 0 ? reply : (answer + reply.slice(copiedUntil)).trim();
}

/**
 * The answer in `reply`, without the model's reasoning. A tag in code, in a JSON document or as the subject of a
 * sentence is part of the answer. A reply with no reasoning is returned unchanged, white space included.
 *
 * @example removeReasoning("<think>Perhaps 30 days? No.</think> 14 days") // "14 days"
 */
export function removeReasoning(reply: string): string {
  let answer = reply;
  // Scoring applies this to stored answers too, so the result must be a fixed point.
  for (let pass = 0; pass < MAX_PASSES && parseJson(answer) === undefined; pass++) {
    const previous = answer;
    answer = removeReasoningBlocks(extractFinalChannel(answer));
    if (answer === previous) break;
  }
  return answer;
}
