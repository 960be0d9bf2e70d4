// Scraped pages can be one very long line. Every pattern in this folder therefore bounds its repeats, and
// context is read through a window of fixed size, which keeps time linear in the article's length.

const SENTENCE_END = /[.!?]\s|\n/;
const SENTENCE_REACH = 200;

/** A name in straight, curly or Markdown quotes. */
export const QUOTED = String.raw`["“‘'\x60][^\s"“”‘’'\x60][^"“”‘’'\x60\n]{0,200}["”’'\x60]`;

const PROSE_WORDS = wordSet(`
  a after also an and are as at be been before being but by can command commands could during each executed figure followed
  for from had has have here however if in into is it its later next note of on once or our over ran so such than that the
  their then there these they this those through to under used using via was we were when where which while who will
  with would`);

export function wordSet(words: string): Set<string> {
  return new Set(words.trim().split(/\s+/));
}

/** A pattern that matches any one of the space-separated words. */
export function anyOf(words: string): string {
  return `(?:${[...wordSet(words)].join("|")})`;
}

export function pattern(source: string, flags = "gi"): RegExp {
  return new RegExp(source, flags);
}

export function isProseWord(word: string): boolean {
  return PROSE_WORDS.has(word.toLowerCase());
}

export function unquote(text: string): string {
  return text.replace(/^\\?["“‘'`]|\\?["”’'`]$/g, "");
}

export function textBefore(article: string, at: number, length: number): string {
  return article.slice(Math.max(0, at - length), at);
}

export function restOfLine(article: string, at: number, length: number): string {
  return upTo(article.slice(at, at + length), /[\r\n]/);
}

export function upTo(text: string, stop: RegExp): string {
  const end = text.search(stop);
  return end < 0 ? text : text.slice(0, end);
}

export function sentenceBefore(article: string, at: number): string {
  return textBefore(article, at, SENTENCE_REACH).split(SENTENCE_END).at(-1) ?? "";
}

export function sentenceAfter(article: string, at: number): string {
  return upTo(article.slice(at, at + SENTENCE_REACH), SENTENCE_END);
}

/** Whether the sentence so far advises or supposes, rather than reports what happened. */
export function isSpeculative(article: string, at: number): boolean {
  return /\b(?:could|might|may|would|should|if|recommend\w*|consider|e\.g|for example|never|did not)\b/i.test(
    sentenceBefore(article, at),
  );
}

/** A pattern for the value after a command's switch, such as `/tn` or `binPath=`. */
export function switchPattern(name: string): RegExp {
  return pattern(String.raw`\s${name}\s{0,3}(\\?["“][^"“”]{0,300}["”]|'[^']{0,300}'|[^\s"\x60]{1,300})`, "i");
}

export function firstCapture(text: string, expression: RegExp): string | null {
  const captured = expression.exec(text)?.[1];
  return captured === undefined ? null : unquote(captured);
}

const OPERATIONS: [string, RegExp][] = [
  ["deleted", /\b(?:delet|remov|unregister)/i],
  ["stopped", /\bstop/i],
  ["created", /\b(?:creat|install|register|new-|add(?:s|ed)?\b)/i],
  ["modified", /\b(?:modif|chang|config|disabl|sets?\b)/i],
  ["queried", /\b(?:quer|read|check)/i],
  ["started", /\b(?:start|run\b)/i],
];

export function operationIn(text: string): string {
  return OPERATIONS.find(([, verb]) => verb.test(text))?.[0] ?? "unknown";
}
