import { ArticleLabels, ArticleSnapshot } from "../datasets/article-files.ts";
import { AssistantFile } from "../datasets/assistant-file.ts";
import { findEntry } from "../datasets/names.ts";
import type { Row } from "../datasets/records.ts";
import type { DatasetKind } from "./dataset-kinds.ts";
import { parseJsonList } from "./json-list.ts";
import { articlesPath, assistantPath, labelsPath } from "./paths.ts";
import type { StoredCaseReader } from "./row-files.ts";
import type { FileReader } from "./source.ts";
import { parseYaml } from "./yaml-file.ts";

function readAssistantCases(read: FileReader, dataset: string): Map<string, Row> {
  const file = read(assistantPath(dataset));
  const cases = file && parseYaml(file, AssistantFile).value.cases;
  return new Map(cases?.map((entry) => [entry.id, entry]));
}

function readArticles(read: FileReader, dataset: string): Map<string, Row> {
  const [articles, labels] = [read(articlesPath(dataset)), read(labelsPath(dataset))];
  const entries = [
    ...(articles ? parseJsonList(articles.path, [articles.text], ArticleSnapshot) : []),
    ...(labels ? parseJsonList(labels.path, [labels.text], ArticleLabels) : []),
  ];
  const rows = new Map<string, Row>();
  for (const { value } of entries) rows.set(value.url, { ...rows.get(value.url), ...value });
  return rows;
}

/** Reads each dataset's files once, on first use. An unknown dataset has no cases. */
export function createStoredCaseReader(read: FileReader, datasets: DatasetKind[]): StoredCaseReader {
  const cache = new Map<DatasetKind, Map<string, Row>>();
  return (name = "") => {
    const dataset = findEntry({ datasets }, name);
    if (!dataset) return new Map();
    const readCases = dataset.kind === "assistant" ? readAssistantCases : readArticles;
    return cache.getOrInsertComputed(dataset, () => readCases(read, dataset.name));
  };
}
