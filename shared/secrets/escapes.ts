/** JSON, JavaScript and Python escapes, one percent-encoded character, and HTML character references. */
const ESCAPE =
  /\\(?:u[\da-f]{4}|x[\da-f]{2}|["'\\/bfnrt])|%[0-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f]){1,3}|&(?:#\d{2,3}|#x[\da-f]{2}|amp|lt|gt|quot);/gi;
const NAMED_ESCAPES: Record<string, string> = {
  "\\b": "\b",
  "\\f": "\f",
  "\\n": "\n",
  "\\r": "\r",
  "\\t": "\t",
  "&amp;": "&",
  "&lt;": "<",
  "&gt;": ">",
  "&quot;": '"',
};
/** A batch file holds a reply, which holds a model's JSON, which quotes a tool's JSON, which quotes a URL. */
const MAX_DEPTH = 6;

export type Span = [start: number, end: number];

function decodeEscape(sequence: string): string {
  const named = NAMED_ESCAPES[sequence];
  if (named) return named;
  if (sequence[0] === "%") return Buffer.from(sequence.replaceAll("%", ""), "hex").toString();
  if (sequence.length === 2) return sequence.slice(1);
  const isDecimal = /^&#\d/.test(sequence);
  const code = Number.parseInt(sequence.replace(/^(?:\\.|&#x?)/i, ""), isDecimal ? 10 : 16);
  return Number.isNaN(code) ? sequence : String.fromCharCode(code);
}

/** `text`, and then the result of each further round of unescaping that changes it. */
export function decodeLayers(text: string): string[] {
  const layers = [text];
  for (let current = text; layers.length <= MAX_DEPTH; layers.push(current)) {
    const decoded = current.replace(ESCAPE, decodeEscape);
    if (decoded === current) break;
    current = decoded;
  }
  return layers;
}

/** Maps spans of the layer after `encoded` back to offsets in `encoded`. `spans` are in order and do not overlap. */
export function mapToEncoded(encoded: string, spans: Span[]): Span[] {
  const escapes = encoded.matchAll(ESCAPE);
  let next: RegExpExecArray | undefined;
  let shift = 0;
  const mapOffset = (offset: number): number => {
    next ??= escapes.next().value;
    for (; next && next.index - shift < offset; next = escapes.next().value) {
      shift += next[0].length - decodeEscape(next[0]).length;
    }
    return offset + shift;
  };
  return spans.map(([start, end]) => [mapOffset(start), mapOffset(end)]);
}

/** Widens `spans`, which are in order, so that none starts or ends within an escape of `text`. */
export function alignToEscapes(text: string, spans: Span[]): Span[] {
  const escapes = text.matchAll(ESCAPE);
  let next: RegExpExecArray | undefined;
  const findEnclosing = (offset: number): Span => {
    next ??= escapes.next().value;
    while (next && next.index + next[0].length <= offset) next = escapes.next().value;
    return next && next.index < offset ? [next.index, next.index + next[0].length] : [offset, offset];
  };
  return spans.map(([start, end]) => [findEnclosing(start)[0], findEnclosing(end)[1]]);
}
