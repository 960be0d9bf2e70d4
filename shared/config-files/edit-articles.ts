import { isDeepStrictEqual } from "node:util";
import { ArticleIndex, ArticleSnapshot } from "../datasets/article-files.ts";
import type { ArticleRecord } from "../datasets/records.ts";
import type { Placed } from "../datasets/sync.ts";
import { NotFoundError } from "../errors.ts";
import { editJsonList } from "./json-edit.ts";
import { parseJsonList } from "./json-list.ts";
import { ARTICLE_INDEX, articlesPath, labelsPath } from "./paths.ts";
import { type FileChange, type FileReader, faultAt } from "./source.ts";
import { editYaml, type Fields } from "./yaml-edit.ts";
import { parseYaml } from "./yaml-file.ts";

type ListEdit = (entries: Fields[]) => Fields[];
type ListEdits = Record<"listed" | "snapshots" | "labels", ListEdit>;

function urlOf(entry: Fields): string {
  return String(entry.url).trim();
}

/** Applies one edit to each of a dataset's three files. A file that would stay empty is not created. */
function editLists(read: FileReader, wanted: Map<string, ListEdits>): FileChange[] {
  const index = read(ARTICLE_INDEX);
  if (index) parseYaml(index, ArticleIndex);
  const listed = editYaml(index ?? { path: ARTICLE_INDEX, text: "" }, (value) => {
    const subagents = { ...(value.subagents as Record<string, Fields[] | null>) };
    for (const [dataset, edits] of wanted) subagents[dataset] = edits.listed(subagents[dataset] ?? []);
    return { ...value, subagents };
  });
  function editList(path: string, edit: ListEdit): FileChange[] {
    const file = read(path);
    const after = editJsonList(file ?? { path, text: "[]" }, edit);
    return !file && after === "[]" ? [] : [{ path, before: file?.text, after }];
  }
  const lists = [...wanted].flatMap(([dataset, { snapshots, labels }]) => [
    ...editList(articlesPath(dataset), snapshots),
    ...editList(labelsPath(dataset), labels),
  ]);
  return [{ path: ARTICLE_INDEX, before: index?.text, after: listed }, ...lists];
}

/** Updates the entries that have a record, and appends one for each other record that `fieldsOf` fills. */
function upsert(
  entries: Fields[],
  records: Placed<ArticleRecord>[],
  fieldsOf: (record: Placed<ArticleRecord>, entry: Fields | undefined) => Fields,
): Fields[] {
  const byUrl = new Map(records.map((record) => [record.value.url, record]));
  const given = (fields: Fields): Fields =>
    Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
  const updated = entries.map((entry) => {
    const record = byUrl.get(urlOf(entry));
    const merged = record ? { ...entry, ...given(fieldsOf(record, entry)) } : entry;
    return isDeepStrictEqual(merged, entry) ? entry : merged;
  });
  const present = new Set(entries.map(urlOf));
  const added = records
    .filter(({ value }) => !present.has(value.url))
    .map((record) => ({ url: record.value.url, ...given(fieldsOf(record, undefined)) }));
  return [...updated, ...added.filter((entry) => Object.keys(entry).length > 1)];
}

function countOf({ expected_count, expected_items }: ArticleRecord): number | undefined {
  return expected_count ?? expected_items?.length;
}

function putEdits(records: Placed<ArticleRecord>[]): ListEdits {
  return {
    listed: (entries) =>
      upsert(entries, records, ({ value, place }, entry) => {
        // Beside a count other than 0, an empty list means "not labelled", so it does not imply a count of 0.
        if (value.expected_count === undefined && countOf(value) === 0 && Number(entry?.expected_count) > 0) {
          const fix = "give expected_count: 0 for no items, or the current count to leave the items unlabelled";
          throw faultAt(place, `expected_items is empty, but ${value.url} expects ${entry?.expected_count}; ${fix}`);
        }
        if (entry || countOf(value) !== undefined) return { expected_count: countOf(value) };
        throw faultAt(place, `${value.url} is new and has no count; give its expected count (0 for none) or its items`);
      }),
    snapshots: (entries) =>
      upsert(entries, records, ({ value, place }, entry) => {
        if (!entry && !value.content?.trim()) throw faultAt(place, `${value.url} is new and has no content; add it`);
        // The count is copied only into files that already carry copies, to keep them true.
        const hasCopy = (entry ?? entries[0])?.expected_count !== undefined;
        const title = entry ? value.title : (value.title ?? "");
        return { title, content: value.content, expected_count: hasCopy ? countOf(value) : undefined };
      }),
    labels: (entries) =>
      upsert(entries, records, ({ value: { expected_items, acceptable_items } }, entry) => ({
        expected_items: expected_items ?? undefined,
        acceptable_items: acceptable_items?.length || entry?.acceptable_items ? acceptable_items : undefined,
      })),
  };
}

/** Adds articles, and updates those whose URL is already there. Records are grouped by dataset. */
export function putArticles(read: FileReader, records: Map<string, Placed<ArticleRecord>[]>): FileChange[] {
  return editLists(read, new Map([...records].map(([dataset, each]) => [dataset, putEdits(each)])));
}

/** Whether the article is both listed and stored. One that is in a single file can still be added, which mends it. */
export function hasArticle(read: FileReader, dataset: string, url: string): boolean {
  const index = read(ARTICLE_INDEX);
  if (!index || !parseYaml(index, ArticleIndex).value.subagents[dataset]?.some((entry) => entry.url === url))
    return false;
  const file = read(articlesPath(dataset));
  return !!file && parseJsonList(file.path, [file.text], ArticleSnapshot).some(({ value }) => value.url === url);
}

export function removeArticles(read: FileReader, dataset: string, urls: string[]): FileChange[] {
  const unseen = new Set(urls);
  const removed = new Set(urls);
  const remove: ListEdit = (entries) => {
    for (const entry of entries) unseen.delete(urlOf(entry));
    return entries.filter((entry) => !removed.has(urlOf(entry)));
  };
  const changes = editLists(read, new Map([[dataset, { listed: remove, snapshots: remove, labels: remove }]]));
  const [unknown] = unseen;
  if (unknown !== undefined) throw new NotFoundError(`${dataset} has no article ${unknown}; see ${ARTICLE_INDEX}`);
  return changes;
}
