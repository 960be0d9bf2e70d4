/** The confidence of a rule that reads unambiguous syntax. Both models report its findings. */
export const FIRM = 0.9;
/** The confidence of a rule that also fires on look-alikes. Only `broad` reports its findings. */
export const LOOSE = 0.5;

/** A stretch of the article, from `start` up to but not including `end`. */
interface Span {
  start: number;
  end: number;
}

export interface Finding extends Span {
  /** Findings with the same identity are one item. */
  identity: string;
  fields: Record<string, string | boolean | null>;
  reason: string;
  confidence: number;
}

/** One way that reports state a thing, for rules that a single pattern can express. */
export interface Phrasing {
  pattern: RegExp;
  reason: string;
  confidence: number;
}

export function spanOf(match: RegExpExecArray): Span {
  return { start: match.index, end: match.index + match[0].length };
}

export function* matchPhrasings<Kind extends Phrasing>(
  article: string,
  phrasings: Kind[],
): Generator<[RegExpExecArray, Kind]> {
  for (const phrasing of phrasings) {
    for (const match of article.matchAll(phrasing.pattern)) yield [match, phrasing];
  }
}

/** Reads a finding at each match of `opening`, skipping the matches that lie inside the finding before. */
export function* readAtEach<Found extends Span>(
  article: string,
  opening: RegExp,
  read: (match: RegExpExecArray) => Found | undefined,
): Generator<Found> {
  let readUpTo = 0;
  for (const match of article.matchAll(opening)) {
    if (match.index < readUpTo) continue;
    const finding = read(match);
    if (!finding) continue;
    readUpTo = finding.end;
    yield finding;
  }
}
