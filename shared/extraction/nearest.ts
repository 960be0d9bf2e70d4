import { type SearchableText, type Span, spanAt, splitsWord, withoutLayout } from "./search.ts";
import { indexText, type PieceFinder } from "./text-index.ts";

const MAX_PROBES = 48;
const MAX_HITS_PER_PROBE = 200;
const MAX_WORD = 40;

interface Hit {
  /** Where the probe stands in the name. */
  offset: number;
  /** Where the name would start in the folded text, were this hit part of it. */
  origin: number;
}

export interface Resemblance {
  span: Span;
  /** The share of the name's pieces that the span has, in their places. */
  share: number;
  /** The span starts and ends as the name does. */
  hasBothEnds: boolean;
}

const finders = new WeakMap<SearchableText, PieceFinder>();

function hitsOf(text: SearchableText, probe: string, offset: number): Hit[] {
  const find = finders.getOrInsertComputed(text, () => indexText(text.folded));
  return find(probe, MAX_HITS_PER_PROBE).map((at) => ({ offset, origin: at - offset }));
}

/** The hits that agree most on where the name starts. */
function bestCluster(hits: readonly Hit[], slack: number): Hit[] {
  const sorted = hits.toSorted((a, b) => a.origin - b.origin);
  const inWindow = new Map<number, number>();
  let best = { probes: 0, from: 0, to: 0 };
  let from = 0;
  for (const [index, hit] of sorted.entries()) {
    inWindow.set(hit.offset, (inWindow.get(hit.offset) ?? 0) + 1);
    for (let old = sorted[from]; old && old.origin < hit.origin - slack; old = sorted[++from]) {
      const left = (inWindow.get(old.offset) ?? 0) - 1;
      if (left > 0) inWindow.set(old.offset, left);
      else inWindow.delete(old.offset);
    }
    if (inWindow.size > best.probes) best = { probes: inWindow.size, from, to: index + 1 };
  }
  return sorted.slice(best.from, best.to).sort((a, b) => a.offset - b.offset);
}

function toWholeWords(text: string, span: Span): Span {
  let { start, end } = span;
  while (span.start - start < MAX_WORD && splitsWord(text, start)) start--;
  while (end - span.end < MAX_WORD && splitsWord(text, end)) end++;
  return { start, end };
}

/** The stretch of the text most like a normalised name, found by looking for short pieces of the name. */
export function mostAlike(text: SearchableText, key: string): Resemblance | null {
  const needle = withoutLayout(key);
  const size = Math.min(needle.length, needle.length < 24 ? 4 : 8);
  if (size === 0) return null;
  const lastOffset = needle.length - size;
  const probes = Math.min(MAX_PROBES, lastOffset + 1);
  const offsets = Array.from({ length: probes }, (_, n) => Math.round((n * lastOffset) / Math.max(1, probes - 1)));
  const hits = offsets.flatMap((offset) => hitsOf(text, needle.slice(offset, offset + size), offset));
  const cluster = bestCluster(hits, 4 + needle.length / 5);
  const [first, last] = [cluster[0], cluster.at(-1)];
  if (!first || !last) return null;
  const start = first.origin + first.offset;
  const length = Math.max(size, last.origin + last.offset + size - start);
  return {
    span: toWholeWords(text.original, spanAt(text, start, length)),
    share: new Set(cluster.map(({ offset }) => offset)).size / probes,
    hasBothEnds: first.offset === 0 && last.offset === lastOffset,
  };
}
