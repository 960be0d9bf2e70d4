/** Text after `foldCharacters`, with the range of the original that each UTF-16 unit came from. */
export interface FoldedText {
  text: string;
  starts: Int32Array;
  ends: Int32Array;
}

export interface FoldOptions {
  isCaseSensitive?: boolean;
}

const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
/** Marks, Hangul vowel and final jamo, and half-width voicing marks compose with the preceding character. */
const CONTINUATION = String.raw`[\p{M}\p{Default_Ignorable_Code_Point}\u1160-\u11ff\uff9e\uff9f]`;
/** The length is bounded because `normalize` takes quadratic time on a run of marks. */
const CLUSTER = new RegExp(String.raw`[^\0-\x7f]${CONTINUATION}{0,30}|[!-~]${CONTINUATION}{1,30}`, "gu");

/**
 * The ranges in which NFKC changes only the typeface: ligatures, the ellipsis, degree units, Roman numerals, radicals,
 * and presentation, width and mathematical forms. Elsewhere it changes the meaning, as from 10² to 102.
 */
const PRESENTATION_FORM =
  /[\u0132\u0133\u2024-\u2026\u203c\u2047-\u2049\u2103\u2109\u210e\u2160-\u217f\u2f00-\u2fdf\ufb00-\ufdff\ufe50-\ufefc\uff01-\uffee\u{1d400}-\u{1d7ff}]/gu;

const ASCII_EQUIVALENTS: readonly (readonly [RegExp, string])[] = [
  [/[\u02d7\u2010-\u2015\u2043\u2212\u2e3a\u2e3b]/g, "-"],
  [/[‘’‚‛′ʼ´‹›]/g, "'"],
  [/[“”„‟″«»]/g, '"'],
  [/[\u2044\u2215]/g, "/"],
  [/[\u0085\u2028\u2029]/g, "\n"],
  [/[\p{Zs}\u2800]/gu, " "],
];

/** The trip through upper case unifies ß with ss and µ with μ. Turkish İ would otherwise keep its dot as a mark. */
function foldCase(text: string): string {
  return text.toLowerCase().toUpperCase().toLowerCase().replaceAll("ς", "σ").replaceAll("i\u0307", "i").normalize();
}

function foldCluster(cluster: string, isCaseSensitive: boolean): string {
  const composed = cluster
    .replace(INVISIBLE, "")
    .replace(PRESENTATION_FORM, (form) => form.normalize("NFKC"))
    .normalize();
  const folded = ASCII_EQUIVALENTS.reduce((text, [pattern, ascii]) => text.replace(pattern, ascii), composed);
  return isCaseSensitive ? folded : foldCase(folded);
}

function replaceClusters(
  text: string,
  { isCaseSensitive = false }: FoldOptions,
  onReplace?: (index: number, cluster: string, replacement: string) => void,
): string {
  const replacements = new Map<string, string>();
  const folded = text.replace(CLUSTER, (cluster: string, index: number) => {
    const replacement = replacements.getOrInsertComputed(cluster, () => foldCluster(cluster, isCaseSensitive));
    onReplace?.(index, cluster, replacement);
    return replacement;
  });
  // Only ASCII capitals remain, so the length does not change.
  return isCaseSensitive ? folded : folded.toLowerCase();
}

/**
 * Gives one encoding to characters that a reader does not tell apart, and removes invisible ones.
 *
 * @example foldCharacters("Ｏﬃce\u00a0“e\u2011mail”") // 'office "e-mail"'
 */
export function foldCharacters(text: string, options: FoldOptions = {}): string {
  return replaceClusters(text, options);
}

/** `foldCharacters`, for a caller that reports offsets into `original`. */
export function foldWithOffsets(original: string, options: FoldOptions = {}): FoldedText {
  const edits: { start: number; end: number; length: number }[] = [];
  const text = replaceClusters(original, options, (start, cluster, { length }) => {
    if (cluster.length > 1 || length !== 1) edits.push({ start, end: start + cluster.length, length });
  });
  edits.push({ start: original.length, end: original.length, length: 0 });
  const starts = new Int32Array(text.length);
  const ends = new Int32Array(text.length);
  let index = 0;
  let offset = 0;
  for (const { start, end, length } of edits) {
    while (offset < start) {
      starts[index] = offset;
      ends[index++] = ++offset;
    }
    starts.fill(start, index, index + length);
    ends.fill(end, index, index + length);
    index += length;
    offset = end;
  }
  return { text, starts, ends };
}
