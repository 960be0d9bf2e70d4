import { isDeepStrictEqual } from "node:util";
import type { Extractor } from "../extraction/extractor.ts";
import { identify } from "../extraction/identity.ts";
import type { ArticleLabels, ArticleSnapshot, ListedArticle } from "./article-files.ts";
import type { ExtractionCase } from "./dataset.ts";

export interface Placed<Value> {
  value: Value;
  /** `path:line` */
  place: string;
}

export type HashedSnapshot = Omit<ArticleSnapshot, "content"> & Pick<ExtractionCase, "text_sha256" | "text_chars">;

export interface FileProblem {
  /** `ambiguous` stops loading, since either reading could be wrong. It and `out_of_sync` fail `dataset check`. */
  severity: "ambiguous" | "out_of_sync" | "warning";
  dataset: string;
  url: string;
  message: string;
}

export interface ArticleSources {
  dataset: string;
  extractor: Extractor;
  listed: Placed<ListedArticle>[];
  snapshots: Placed<HashedSnapshot>[];
  labels: Placed<ArticleLabels>[];
}

interface JoinedArticles {
  cases: ExtractionCase[];
  missing_fixtures: { id: string; expected_count: number }[];
  problems: FileProblem[];
}

type Report = (severity: FileProblem["severity"], entry: Placed<{ url: string }>, message: string) => void;

function byUrl<Entry extends { url: string }>(entries: Placed<Entry>[], report: Report): Map<string, Placed<Entry>> {
  const found = new Map<string, Placed<Entry>>();
  for (const entry of entries) {
    const first = found.get(entry.value.url);
    if (!first) found.set(entry.value.url, entry);
    else {
      const severity = isDeepStrictEqual(first.value, entry.value) ? "out_of_sync" : "ambiguous";
      report(severity, entry, `is a duplicate of the entry at ${first.place}; remove one`);
    }
  }
  return found;
}

function itemsOf(
  labels: Placed<ArticleLabels> | undefined,
  count: number,
  extractor: Extractor,
  report: Report,
): Pick<ExtractionCase, "expected_items" | "acceptable_items"> {
  const expected_items = labels?.value.expected_items ?? null;
  const acceptable_items = labels?.value.acceptable_items ?? [];
  if (!labels) return { expected_items, acceptable_items };
  if (!expected_items || (expected_items.length === 0 && count > 0)) {
    report("warning", labels, `has no expected_items beside a count of ${count}, so only its count is scored`);
    return { expected_items: null, acceptable_items };
  }
  const keyOf = (item: string): string => identify(extractor, item).key;
  const expected = new Set(acceptable_items.length > 0 ? expected_items.map(keyOf) : []);
  for (const { value } of acceptable_items.filter((item) => expected.has(keyOf(item.value)))) {
    report("out_of_sync", labels, `has ${JSON.stringify(value)} as both expected and acceptable; remove one`);
  }
  return { expected_items, acceptable_items };
}

/** Joins one dataset's three files by URL, in the order of the index, and says where they disagree. */
export function joinArticles({ dataset, extractor, ...sources }: ArticleSources): JoinedArticles {
  const joined: JoinedArticles = { cases: [], missing_fixtures: [], problems: [] };
  const report: Report = (severity, { value: { url }, place }, message) => {
    joined.problems.push({ severity, dataset, url, message: `${place}: ${url} ${message}` });
  };
  const listed = byUrl(sources.listed, report);
  const snapshots = byUrl(sources.snapshots, report);
  const labels = byUrl(sources.labels, report);

  for (const [id, entry] of listed) {
    const { expected_count } = entry.value;
    const snapshot = snapshots.get(id);
    if (!snapshot) {
      report("out_of_sync", entry, `has no article in ${dataset}/articles.json; add it there, or remove this entry`);
      joined.missing_fixtures.push({ id, expected_count });
      continue;
    }
    const { title, text_sha256, text_chars, expected_count: copy } = snapshot.value;
    if (copy !== undefined && copy !== null && Number(copy) !== expected_count) {
      const counts = `has expected_count ${JSON.stringify(copy)}; the ${expected_count} at ${entry.place} is used`;
      report("warning", snapshot, counts);
    }
    const items = itemsOf(labels.get(id), expected_count, extractor, report);
    joined.cases.push({ id, title: title ?? "", text_sha256, text_chars, expected_count, ...items });
  }

  const unlisted = `is not under ${dataset} in eval_articles.yaml; list it there, or remove this entry`;
  for (const [url, entry] of snapshots) if (!listed.has(url)) report("out_of_sync", entry, unlisted);
  // Removing an article by hand takes two files; labels left behind score nothing.
  for (const [url, entry] of labels) if (!listed.has(url)) report("warning", entry, unlisted);
  return joined;
}
