import type { Failure } from "../scoring/failure.ts";
import { extractFinalChannel } from "../text/harmony.ts";
import { parseExactJson } from "./exact-json.ts";
import type { Extractor } from "./extractor.ts";
import { namesOf } from "./identity.ts";
import { isJsonObject, type JsonObject, type JsonValue } from "./json.ts";
import { findJsonBlocks, type JsonBlock, MAX_BLOCKS, MAX_NESTING } from "./json-blocks.ts";

type ParsedReply = { items: JsonValue[] } | { failure: Failure };

/** One block, read as the answer. Of the readings with the highest rank, the last is the answer. */
interface Reading {
  rank: number;
  parsed: ParsedReply;
}

const MAX_REPLY_CHARS = 4_000_000;
const NEARBY = 80;

/** JSON on lines of its own is put forward as the answer; within a sentence it may only be talked about. */
const RANK = { stray: 0, example: 1, unnamedList: 2, inSentence: 3, setApart: 4 };

const FAULTS = {
  cut_off: "The reply's JSON stops before it is complete.",
  invalid: "The reply's JSON is not valid.",
  too_deep: `The reply's JSON is nested more than ${MAX_NESTING} deep.`,
};

/** `<the command>`, `...` or `<parent> -> <child>`, as in an example. */
const PLACEHOLDER = /^(?:\.{3}|…|<[^<>]{3,200}>(?:[^\w<>]{0,8}>? ?<[^<>]{3,200}>){0,8})$/;

const NOT_AN_ANSWER_KEY = /error|warning|message|note|reason|detail|exclu|reject|skip|ignor|omit/i;

/** As in "If there were none, the output would be:". */
const HYPOTHETICAL_LEAD = /\b(?:if|otherwise)\b[^.\n]*\bwould\b[^.\n]*\s*(?:```\w*\s*)?$/i;

function unparseable(message: string): ParsedReply {
  return { failure: { reason: "unparseable", message } };
}

function listKeys(extractor: Extractor): string[] {
  return [...extractor.output_keys, "items"];
}

function namedList(object: JsonObject, extractor: Extractor): JsonValue[] | undefined {
  const lists = listKeys(extractor)
    .map((key) => object[key])
    .filter(Array.isArray);
  return lists.find((list) => list.length > 0) ?? lists[0];
}

/** The list under one of the extractor's keys, also inside one wrapper such as `{"result": ...}`. */
function findNamedList(value: JsonValue, extractor: Extractor): JsonValue[] | undefined {
  const own = isJsonObject(value) ? namedList(value, extractor) : undefined;
  if (own || typeof value !== "object" || value === null) return own;
  const [inner, ...others] = Object.values(value);
  return others.length === 0 && isJsonObject(inner) ? namedList(inner, extractor) : undefined;
}

/** The list of an object that has nothing else but a count, under a key of the model's choosing. Never a zero. */
function soleList(object: JsonObject): JsonValue[] | undefined {
  const [field, ...others] = Object.entries(object).filter(([key]) => !key.endsWith("count"));
  if (!field || others.length > 0 || NOT_AN_ANSWER_KEY.test(field[0])) return undefined;
  return Array.isArray(field[1]) && field[1].length > 0 ? field[1] : undefined;
}

function reportedError(value: JsonValue): string | undefined {
  const object = Array.isArray(value) && value.length === 1 ? value[0] : value;
  if (!isJsonObject(object)) return undefined;
  const error = object.error ?? object.errors ?? object.refusal;
  if (!error || (typeof error === "object" && Object.keys(error).length === 0)) return undefined;
  return JSON.stringify(error).slice(0, 200);
}

function placeOf(text: string, { start, end }: JsonBlock): { startsLine: boolean; endsLine: boolean } {
  return {
    startsLine: /(?:^|\n|```\w*)[ \t]*$/.test(text.slice(Math.max(0, start - NEARBY), start)),
    endsLine: /^[ \t.`*]*(?:[\r\n]|$)/.test(text.slice(end, end + NEARBY)),
  };
}

/** Prose has brackets too: citations, check boxes, `string[]`. */
function isBareList(text: string, block: JsonBlock, list: readonly JsonValue[]): boolean {
  const { startsLine, endsLine } = placeOf(text, block);
  if (list.length > 0 && list.every((item) => typeof item === "string" || isJsonObject(item))) {
    return startsLine || /[\s:`]/.test(text.charAt(block.start - 1));
  }
  if (list.length > 0) return block.end - block.start === text.length;
  return endsLine && (startsLine || /[:.`]\s*$/.test(text.slice(Math.max(0, block.start - 4), block.start)));
}

function read(text: string, block: JsonBlock, extractor: Extractor, afterFault: boolean): Reading {
  const { startsLine, endsLine } = placeOf(text, block);
  const isLastWord =
    block.end === text.length && /:[\s*]*$/.test(text.slice(Math.max(0, block.start - 8), block.start));
  const rank = (startsLine && endsLine) || isLastWord ? RANK.setApart : RANK.inSentence;
  if ("fault" in block) {
    const source = text.slice(block.start, block.end);
    const isAttempt = listKeys(extractor).some((key) => source.includes(key));
    const attemptRank = block.fault === "cut_off" ? RANK.setApart : rank;
    const otherRank = startsLine && endsLine ? RANK.unnamedList : RANK.stray;
    return { rank: isAttempt ? attemptRank : otherRank, parsed: unparseable(FAULTS[block.fault]) };
  }
  const { value } = block;
  const named = findNamedList(value, extractor);
  const error = reportedError(value);
  if (error && !named?.length) return { rank, parsed: unparseable(`The reply reports an error: ${error}`) };
  if (named?.length === 0 && HYPOTHETICAL_LEAD.test(text.slice(Math.max(0, block.start - 2 * NEARBY), block.start))) {
    return { rank: RANK.example, parsed: { items: named } };
  }
  if (named) return { rank, parsed: { items: named } };
  const unnamed = isJsonObject(value)
    ? soleList(value)
    : Array.isArray(value) && isBareList(text, block, value) && value;
  // After broken JSON, a list with no known key may be a piece of it.
  if (unnamed && !afterFault) return { rank: RANK.unnamedList, parsed: { items: unnamed } };
  return { rank: RANK.stray, parsed: unparseable(`The reply's JSON has no "${extractor.output_keys[0]}" list.`) };
}

function evidenceOf(item: JsonValue): string | undefined {
  return isJsonObject(item) && typeof item.source_evidence === "string" ? item.source_evidence : undefined;
}

/** An article can itself say `<random name>`, but then the evidence is a real passage. */
function isPlaceholder(item: JsonValue, extractor: Extractor): boolean {
  return PLACEHOLDER.test(namesOf(extractor.identity, item)[0]) && PLACEHOLDER.test(evidenceOf(item) ?? "...");
}

/** An echo of the example yields to any other answer. Alone it fails, unless a true answer could be the same. */
function demoteExample(reading: Reading, extractor: Extractor, exampleItems: string | undefined): Reading {
  if (!("items" in reading.parsed) || reading.parsed.items.length === 0) return reading;
  const { items } = reading.parsed;
  const isCopy = exampleItems !== undefined && JSON.stringify(items) === exampleItems;
  if ((isCopy && items.some(evidenceOf)) || items.every((item) => isPlaceholder(item, extractor))) {
    return { rank: RANK.example, parsed: unparseable("The reply repeats the example instead of answering.") };
  }
  return isCopy ? { ...reading, rank: RANK.example } : reading;
}

/** Reads the list of items from a model's reply. `example` is the prompt's `json_example`, if it has one. */
export function parseExtractionReply(reply: string, extractor: Extractor, example?: string): ParsedReply {
  if (reply.length > MAX_REPLY_CHARS) return unparseable(`The reply is over ${MAX_REPLY_CHARS} characters long.`);
  const text = extractFinalChannel(reply).trim();
  const found = findJsonBlocks(text, parseExactJson);
  if (!found) return unparseable(`The reply has over ${MAX_BLOCKS} separate pieces of JSON.`);
  const { blocks, hasAnswer } = found;
  if (!hasAnswer) {
    const message = reply.trim() ? "The reply has reasoning but no answer." : "The reply is empty.";
    return { failure: { reason: "empty", message } };
  }
  const exampleList = example ? findNamedList(parseExactJson(example) ?? null, extractor) : undefined;
  const exampleItems = exampleList && JSON.stringify(exampleList);
  let answer: Reading = { rank: RANK.stray, parsed: unparseable("No JSON answer was found in the reply.") };
  let afterFault = false;
  for (const block of blocks) {
    const reading = demoteExample(read(text, block, extractor, afterFault), extractor, exampleItems);
    if (reading.rank >= answer.rank) answer = reading;
    afterFault ||= "fault" in block && reading.rank > RANK.stray;
  }
  return answer.parsed;
}
