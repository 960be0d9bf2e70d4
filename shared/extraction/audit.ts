import type { CaseTexts } from "../config/catalog.ts";
import type { ExtractionCase, ExtractionDataset } from "../datasets/dataset.ts";
import { NotFoundError } from "../errors.ts";
import { groupByCase, scoresOf } from "../scoring/coverage.ts";
import type { Result } from "../scoring/result.ts";
import type { ItemScores } from "../scoring/scores.ts";
import type { Extractor } from "./extractor.ts";
import { type Finding, type Suggestion, type Suspicion, toFindings } from "./finding.ts";
import { distinct, type Identified, identify } from "./identity.ts";
import { firstPlace, passageAround } from "./locate.ts";
import { indexLabels } from "./matching.ts";
import { mostAlike, type Resemblance } from "./nearest.ts";
import { collapseSpace } from "./normalisers.ts";
import { type SearchableText, toSearchable } from "./search.ts";

/** One version's opinion is no consensus. */
const MIN_VERSIONS = 2;
const STUB_CHARS = 500;
const BLOCKED_PAGE_CHARS = 3000;
const BLOCKED_PAGE =
  /enable (?:javascript|cookies)|page not found|just a moment\.\.\.|verify(?:ing)? (?:that )?you are (?:a )?human|subscribe to (?:continue|read)/i;
const MIN_SHARE_TO_SHOW = 0.25;
const MIN_SHARE_TO_REPLACE = 0.6;

interface AuditedCase {
  extractor: Extractor;
  labels: ExtractionCase;
  expected: Identified[];
  text: SearchableText;
}

function prepare({ extractor }: ExtractionDataset, labels: ExtractionCase, texts: CaseTexts): AuditedCase {
  const text = texts.get(labels.text_sha256);
  if (text === undefined) throw new NotFoundError(`The text of ${labels.id} is missing; publish the config again.`);
  const expected = (labels.expected_items ?? []).map((label) => identify(extractor, label));
  return { extractor, labels, expected, text: toSearchable(extractor.identity, text) };
}

function quoted(name: string): string {
  const line = collapseSpace(name);
  return `"${line.length > 100 ? `${line.slice(0, 99).toWellFormed()}…` : line}"`;
}

/** Null when the item is not in the article. */
function passageOf({ extractor, text }: AuditedCase, { key }: Identified): string | null {
  const [first, second] = firstPlace(extractor.identity, text, key);
  if (!first) return null;
  if (second && second.start - first.end > 300) {
    return `${passageAround(text.original, first)} ${passageAround(text.original, second)}`;
  }
  return passageAround(text.original, { start: first.start, end: (second ?? first).end });
}

/** Short is measured against the other cases too: in some fields every case is one sentence. */
function stubArticle({ labels, text: { original } }: AuditedCase, typicalChars: number): Suspicion[] {
  const chars = original.trim().length;
  const isBlocked = chars < BLOCKED_PAGE_CHARS && BLOCKED_PAGE.test(original);
  if (!isBlocked && chars >= Math.min(STUB_CHARS, Math.max(1, typicalChars / 4))) return [];
  const looks = isBlocked ? "reads like an error or sign-in page" : `has only ${chars} characters`;
  const message = `The article ${quoted(labels.title)} ${looks}; add its full text, or remove the case.`;
  const passage = passageAround(original, { start: 0, end: original.length });
  return [{ kind: "stub_article", item: null, message, passage, suggestion: null }];
}

function countMismatch({ labels: { expected_count, expected_items }, expected }: AuditedCase): Suspicion[] {
  const count = expected.length;
  if (!expected_items || expected_count === count) return [];
  const message = `The expected count is ${expected_count}, but the labels list ${count}.`;
  // Where the count leaves duplicates out, it is the list that needs mending.
  const suggestion: Suggestion | null =
    expected_count === distinct(expected).length ? null : { action: "set_count", count };
  return [{ kind: "count_mismatch", item: null, message, passage: null, suggestion }];
}

function duplicateLabel(audited: AuditedCase, first: Identified, repeat: Identified): Suspicion {
  // A contract may count each spelling that the article has, and then removing one would spoil the count.
  const hasBoth =
    first.name !== repeat.name && [first, repeat].every(({ name }) => audited.text.original.includes(name));
  const message = `${quoted(repeat.name)} is the same item as ${quoted(first.name)}, so item scores count it once.`;
  return {
    kind: "duplicate_label",
    item: repeat.name,
    message: hasBoth ? `${message} The article has both spellings; the contract says whether both count.` : message,
    passage: passageOf(audited, repeat),
    suggestion: hasBoth ? null : { action: "remove_label", label: repeat.name },
  };
}

function duplicateLabels(audited: AuditedCase): Suspicion[] {
  return [...Map.groupBy(audited.expected, ({ key }) => key).values()].flatMap(([first, ...repeats]) =>
    first ? repeats.map((repeat) => duplicateLabel(audited, first, repeat)) : [],
  );
}

/** Where the article has something like the label but its extent is unclear, a person must decide. */
function mendAbsent(audited: AuditedCase, label: string, alike: Resemblance | null): Suggestion | null {
  if (!alike || alike.share < MIN_SHARE_TO_SHOW) return { action: "remove_label", label };
  if (!alike.hasBothEnds || alike.share < MIN_SHARE_TO_REPLACE) return null;
  const replacement = collapseSpace(audited.text.original.slice(alike.span.start, alike.span.end));
  const { key } = identify(audited.extractor, replacement);
  const isLabelled = audited.expected.some((other) => other.key === key);
  // A short label can sit inside an unrelated word, as "at" does in "that".
  const isOtherWord = replacement.length >= 2 * label.length;
  return isLabelled || isOtherWord ? null : { action: "replace_label", label, replacement };
}

function absentLabels(audited: AuditedCase): Suspicion[] {
  const absent = distinct(audited.expected).filter((label) => passageOf(audited, label) === null);
  return absent.map(({ name, key }) => {
    const alike = mostAlike(audited.text, key);
    return {
      kind: "label_absent",
      item: name,
      message: `${quoted(name)} does not occur in the article.`,
      passage: alike && passageAround(audited.text.original, alike.span),
      suggestion: mendAbsent(audited, name, alike),
    };
  });
}

/** What the labels and the articles alone show. */
export function auditLabels(dataset: ExtractionDataset, texts: CaseTexts): Finding[] {
  const lengths = dataset.cases.map(({ text_chars }) => text_chars).sort((a, b) => a - b);
  const typicalChars = lengths[Math.floor(lengths.length / 2)] ?? 0;
  return dataset.cases.flatMap((labels) => {
    const audited = prepare(dataset, labels, texts);
    const stub = stubArticle(audited, typicalChars);
    // A stub lacks its labels because its text is missing, so removing them would be the wrong fix.
    const absent = absentLabels(audited).map((found) => (stub.length > 0 ? { ...found, suggestion: null } : found));
    return toFindings(dataset.name, labels.id, [
      ...stub,
      ...countMismatch(audited),
      ...duplicateLabels(audited),
      ...absent,
    ]);
  });
}

function itemScoresOf(result: Result): ItemScores[] {
  const scores = scoresOf(result);
  return scores?.kind === "extraction" && scores.items ? [scores.items] : [];
}

/** A version finds an item when most of its replicates do. */
function versionFinds(extractor: Extractor, replicates: readonly ItemScores[]): (item: Identified) => boolean {
  const indexes = replicates.map(({ extra }) => indexLabels(extra.map((name) => identify(extractor, name))));
  return (item) => indexes.filter((alike) => alike(item).length > 0).length > replicates.length / 2;
}

function unlabelledItems(audited: AuditedCase, versions: readonly ItemScores[][]): Suspicion[] {
  const { extractor, labels, expected } = audited;
  const labelsFor = indexLabels([
    ...expected,
    ...labels.acceptable_items.map(({ value }) => identify(extractor, value)),
  ]);
  const finders = versions.map((replicates) => versionFinds(extractor, replicates));
  const extras = distinct((versions[0] ?? []).flatMap(({ extra }) => extra.map((name) => identify(extractor, name))));
  return extras.flatMap((item) => {
    if (labelsFor(item).length > 0 || !finders.every((finds) => finds(item))) return [];
    // What every version makes up is their fault, not the labels'.
    const passage = passageOf(audited, item);
    if (passage === null) return [];
    const message = `All ${versions.length} versions find ${quoted(item.name)}, but the labels lack it.`;
    return {
      kind: "unlabelled_item",
      item: item.name,
      message,
      passage,
      suggestion: { action: "add_label", label: item.name },
    };
  });
}

/** Absent labels have their own finding. One that is in the article may just be hard, so no edit is suggested. */
function neverFound(audited: AuditedCase, versions: readonly ItemScores[][]): Suspicion[] {
  const misses = versions.flat().map(({ missed }) => new Set(missed));
  return distinct(audited.expected).flatMap((label) => {
    const passage = misses.every((missed) => missed.has(label.name)) ? passageOf(audited, label) : null;
    if (passage === null) return [];
    const message = `None of ${versions.length} versions finds ${quoted(label.name)}; check it against the contract.`;
    return { kind: "never_found", item: label.name, message, passage, suggestion: null };
  });
}

/** What stored results show. A case is judged by the versions that scored it; failures are no evidence. */
export function auditAgainstRuns(
  dataset: ExtractionDataset,
  texts: CaseTexts,
  resultsByVersion: readonly (readonly Result[])[],
): Finding[] {
  const byCase = resultsByVersion.map(groupByCase);
  return dataset.cases.flatMap((labels) => {
    const versions = byCase
      .map((results) => (results.get(labels.id) ?? []).flatMap(itemScoresOf))
      .filter((replicates) => replicates.length > 0);
    if (!labels.expected_items || versions.length < MIN_VERSIONS) return [];
    const audited = prepare(dataset, labels, texts);
    return toFindings(dataset.name, labels.id, [
      ...unlabelledItems(audited, versions),
      ...neverFound(audited, versions),
    ]);
  });
}
