import { unique } from "../collections.ts";
import { isJsonObject } from "../extraction/json.ts";
import {
  getPublicPrefix,
  isPlaceholder,
  isTokenShaped,
  isWordOrNumber,
  MIN_SECRET_LENGTH,
  REDACTED,
} from "./detect.ts";
import { alignToEscapes, decodeLayers, mapToEncoded, type Span } from "./escapes.ts";

/** One spelling of a secret. */
interface Pattern {
  text: string;
  /** This many leading characters stay, so that a check such as `answer_lacks: "sk-"` still fails on a leak. */
  prefixLength: number;
  /** Whether a leading part of `text` counts as a match, since a reply can be truncated within a secret. */
  matchesPartially: boolean;
}

const MAX_CAUSE_DEPTH = 5;
/** A batch's result file is scrubbed in chunks of whole lines, since each layer of unescaping copies the text. */
const CHUNK_LENGTH = 2 ** 20;

/** The characters that depend only on `secret`, at each of the three offsets it can have in a longer base64 text. */
function encodeBase64Cores(secret: string): string[] {
  const bytes = Buffer.from(secret);
  return [0, 1, 2].flatMap((offset) => {
    const encoded = Buffer.concat([Buffer.alloc(offset), bytes]).toString("base64");
    const core = encoded.slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3));
    return [core, core.replaceAll("+", "-").replaceAll("/", "_")];
  });
}

/** Whether a fragment or another spelling of a secret may occur in an answer by chance. */
function isCommonText(text: string): boolean {
  return isPlaceholder(text) || isWordOrNumber(text);
}

function buildPatterns(secret: string): Pattern[] {
  const prefix = getPublicPrefix(secret);
  const body = secret.slice(prefix.length);
  // Unescaping a text also alters a secret that has something like an escape in it. Hosts and header names lose their case.
  const spellings = decodeLayers(secret).flatMap((text) => [
    text,
    text.replaceAll(" ", "+"),
    text.replaceAll("+", " "),
  ]);
  const matchesPartially = !secret.includes("://") && prefix !== "eyJ";
  const others = [secret.toLowerCase(), ...(isTokenShaped(body) ? [body] : []), ...encodeBase64Cores(secret)];
  return [
    ...unique(spellings).map((text) => ({ text, prefixLength: prefix.length, matchesPartially })),
    ...unique(others)
      .filter((text) => text !== secret && !isCommonText(text))
      .map((text) => ({ text, prefixLength: 0, matchesPartially: false })),
  ].filter(({ text }) => text.length >= MIN_SECRET_LENGTH);
}

function matchPattern(text: string, index: number, pattern: Pattern): Span | null {
  let length = MIN_SECRET_LENGTH;
  while (length < pattern.text.length && text[index + length] === pattern.text[length]) length++;
  const span: Span = [index + pattern.prefixLength, index + length];
  if (length === pattern.text.length) return span;
  const fragment = text.slice(...span);
  const isClipped = text[index + length] === "…" && (isWordOrNumber(pattern.text) || !isCommonText(fragment));
  return isClipped || (pattern.matchesPartially && isTokenShaped(fragment)) ? span : null;
}

function mergeSpans(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

/** A span that may be a JSON number becomes another number, which keeps the JSON valid. */
function getReplacement(text: string, [start, end]: Span): string {
  const isNumber = /^\d+$/.test(text.slice(start, end));
  return isNumber && /(?:"\s*:|[,[])\s*[-\d.]*$/.test(text.slice(Math.max(0, start - 40), start)) ? "1" : REDACTED;
}

/** Replaces secrets in text however they are escaped or encoded, and leaves every other byte as it is. */
export class Scrubber {
  readonly #secrets: readonly string[];
  /** Patterns by their first characters, and an expression that finds those. Built at first use. */
  #index: { patterns: Map<string, Pattern[]>; anchors: RegExp } | undefined;

  /** A placeholder among `secrets` is ignored, since replacing it would corrupt answers. */
  constructor(secrets: readonly string[]) {
    this.#secrets = unique(secrets).filter((secret) => !isPlaceholder(secret));
  }

  scrub(text: string): string {
    if (this.#secrets.length === 0 || text.length < MIN_SECRET_LENGTH) return text;
    let scrubbed = "";
    for (let start = 0, end = 0; start < text.length; start = end) {
      end = text.indexOf("\n", start + CHUNK_LENGTH) + 1 || text.length;
      scrubbed += this.#scrubChunk(text.slice(start, end));
    }
    return scrubbed;
  }

  /** Scrubs every string and key in a JSON value. Gives `value` itself when it holds no secret. */
  scrubJson<Value>(value: Value): Value {
    const json = JSON.stringify(value) ?? "";
    if (this.scrub(json) === json) return value;
    return JSON.parse(json, (_name, field) => {
      if (typeof field === "string") return this.scrub(field);
      if (!isJsonObject(field)) return field;
      return Object.fromEntries(Object.entries(field).map(([name, inner]) => [this.scrub(name), inner]));
    });
  }

  /** A copy of `error` with its message, stack, causes and fields scrubbed. */
  scrubError(error: unknown, depth = 0): Error {
    if (!(error instanceof Error)) return new Error(this.scrub(String(error)));
    const hasCause = error.cause !== undefined && depth < MAX_CAUSE_DEPTH;
    const copy = new Error(
      this.scrub(error.message),
      hasCause ? { cause: this.scrubError(error.cause, depth + 1) } : {},
    );
    // A nested object may be a whole request, with its headers.
    const fields = Object.entries(error).filter(([name, value]) => name !== "cause" && typeof value !== "object");
    for (const [name, value] of [...fields, ...Object.entries({ name: error.name, stack: error.stack })]) {
      Reflect.set(copy, name, typeof value === "string" ? this.scrub(value) : value);
    }
    return copy;
  }

  #scrubChunk(text: string): string {
    const spans = decodeLayers(text).reduceRight<Span[]>(
      (inner, layer) => mergeSpans([...mapToEncoded(layer, inner), ...alignToEscapes(layer, this.#findSpans(layer))]),
      [],
    );
    const pieces = spans.map((span, index) => text.slice(spans[index - 1]?.[1], span[0]) + getReplacement(text, span));
    return pieces.join("") + text.slice(spans.at(-1)?.[1]);
  }

  #findSpans(text: string): Span[] {
    this.#index ??= this.#buildIndex();
    const { patterns, anchors } = this.#index;
    const spans: Span[] = [];
    for (let match = anchors.exec(text); match; match = anchors.exec(text)) {
      for (const pattern of patterns.get(match[0]) ?? []) {
        const span = matchPattern(text, match.index, pattern);
        if (span) spans.push(span);
      }
      anchors.lastIndex = match.index + 1;
    }
    return mergeSpans(spans);
  }

  #buildIndex(): { patterns: Map<string, Pattern[]>; anchors: RegExp } {
    const patterns = Map.groupBy(this.#secrets.flatMap(buildPatterns), ({ text }) => text.slice(0, MIN_SECRET_LENGTH));
    return {
      patterns,
      anchors: new RegExp([...patterns.keys()].map((anchor) => RegExp.escape(anchor)).join("|"), "g"),
    };
  }
}
