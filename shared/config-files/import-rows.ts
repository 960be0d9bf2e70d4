import type { Dataset } from "../datasets/dataset.ts";
import { ArticleRecord, CASE_FIELDS, type Row } from "../datasets/records.ts";
import type { Placed } from "../datasets/sync.ts";
import { type DatasetKind, requireKind } from "./dataset-kinds.ts";
import { putArticles } from "./edit-articles.ts";
import { putAssistantCases } from "./edit-assistant.ts";
import { type FileChange, type FileReader, faultAt, parseAt } from "./source.ts";

/** Keeps the fields of one kind of case, and refuses two rows for one case: the later would win in silence. */
function casesOf(rows: Placed<Row>[], kind: Dataset["kind"]): Placed<Row>[] {
  const key = kind === "extraction" ? "url" : "id";
  const places = new Map<string, string>();
  return rows.map(({ value, place }) => {
    if (value[key] === undefined) throw faultAt(place, `${key}: missing or empty; give one in every row`);
    const id = String(value[key]).trim();
    if (places.has(id)) throw faultAt(place, `${id} is a duplicate of the row at ${places.get(id)}; remove one`);
    places.set(id, place);
    const fields = CASE_FIELDS[kind].filter((field) => field in value);
    return { value: Object.fromEntries(fields.map((field) => [field, value[field]])), place };
  });
}

function datasetOf(kinds: DatasetKind[], { value, place }: Placed<Row>): DatasetKind {
  const wanted = String(value.dataset ?? "").trim();
  if (wanted === "") throw faultAt(place, "this row names no dataset; add a dataset column, or give --dataset");
  return requireKind(kinds, wanted, place);
}

/** Adds or updates a case for each row, in the dataset that the row names. */
export function importRows(read: FileReader, kinds: DatasetKind[], rows: Placed<Row>[]): FileChange[] {
  const articles = new Map<string, Placed<ArticleRecord>[]>();
  const changes: FileChange[] = [];
  for (const [{ name: dataset, kind }, group] of Map.groupBy(rows, (row) => datasetOf(kinds, row))) {
    const cases = casesOf(group, kind);
    if (kind === "assistant") changes.push(putAssistantCases(read, dataset, cases));
    else
      articles.set(
        dataset,
        cases.map((row) => ({ ...row, value: parseAt(ArticleRecord, row.value, row.place) })),
      );
  }
  return articles.size > 0 ? [...putArticles(read, articles), ...changes] : changes;
}
