import { existsSync } from "node:fs";
import { join } from "node:path";
import type { z } from "zod";
import type { CaseTexts, Catalog, FilePiece } from "../config/catalog.ts";
import { ArticleIndex, ArticleLabels } from "../datasets/article-files.ts";
import { AssistantFile, findCaseFault, toAssistantCase } from "../datasets/assistant-file.ts";
import { type AssistantDataset, type Dataset, DatasetName } from "../datasets/dataset.ts";
import { type ArticleSources, type FileProblem, joinArticles, type Placed } from "../datasets/sync.ts";
import { parseInput } from "../errors.ts";
import type { Extractor } from "../extraction/extractor.ts";
import { sha256 } from "../hash.ts";
import { type ArticlesFile, readArticlesFile, type TextReaders } from "./articles-file.ts";
import { readChunks, readSource } from "./disk.ts";
import { filesIn } from "./folder.ts";
import { parseJsonList } from "./json-list.ts";
import { chooseModel, requireAgent } from "./load-agents.ts";
import { ARTICLE_INDEX, articlesPath, labelsPath } from "./paths.ts";
import { faultAt, MAX_DATA_FILE_BYTES } from "./source.ts";
import { parseYaml } from "./yaml-file.ts";

export interface LoadedDatasets {
  datasets: Dataset[];
  texts: CaseTexts;
  /** Each `articles.json` without its articles' text, by its path in the folder. */
  articleFiles: Map<string, FilePiece[]>;
  problems: FileProblem[];
}

type Part = Omit<LoadedDatasets, "texts"> & { readers: TextReaders };

const NO_ARTICLES: ArticlesFile = { snapshots: [], readers: new Map(), pieces: [] };

type Definitions = Pick<Catalog, "agents" | "models"> & { extractors: Map<string, Extractor> };

function readList<Schema extends z.ZodType>(path: string, schema: Schema): Placed<z.output<Schema>>[] {
  return existsSync(path) ? parseJsonList(path, readChunks(path, MAX_DATA_FILE_BYTES), schema) : [];
}

function readIndex(root: string, known: string[]): Map<string, ArticleSources["listed"]> {
  const path = join(root, ARTICLE_INDEX);
  if (!existsSync(path)) return new Map();
  const { value, placeOf } = parseYaml(readSource(path), ArticleIndex);
  return new Map(
    Object.entries(value.subagents).map(([key, entries]) => {
      if (!known.includes(key)) {
        const fix = `add extractors/${key}.yaml, or use one of ${known.join(", ")}`;
        throw faultAt(placeOf(["subagents", key]), `unknown extractor "${key}"; ${fix}`);
      }
      return [
        key,
        (entries ?? []).map((entry, index) => ({ value: entry, place: placeOf(["subagents", key, index]) })),
      ];
    }),
  );
}

function loadArticles(root: string, { extractors }: Definitions): Part[] {
  const index = readIndex(root, [...extractors.keys()]);
  return [...new Set([...index.keys(), ...extractors.keys()])].flatMap((name) => {
    const extractor = extractors.get(name);
    if (!extractor) return [];
    const listed = index.get(name) ?? [];
    const path = join(root, articlesPath(name));
    const urls = new Set(listed.map(({ value }) => value.url));
    const { snapshots, readers, pieces } = existsSync(path) ? readArticlesFile(path, urls) : NO_ARTICLES;
    const { problems, ...cases } = joinArticles({
      dataset: name,
      extractor,
      listed,
      snapshots,
      labels: readList(join(root, labelsPath(name)), ArticleLabels),
    });
    const datasets: Dataset[] = listed.length > 0 ? [{ kind: "extraction", name, extractor, ...cases }] : [];
    return { datasets, readers, articleFiles: new Map([[articlesPath(name), pieces]]), problems };
  });
}

function loadAssistant(name: string, path: string, { agents, models, extractors }: Definitions): Part {
  parseInput(DatasetName, name, `${path}: the file's name`);
  if (extractors.has(name)) throw faultAt(path, `"${name}" is the name of an extractor's dataset; rename this file`);
  const { value, placeOf } = parseYaml(readSource(path), AssistantFile, { hasFreeText: true });
  const { target, judge } = value;
  const entries = value.cases ?? [];
  if (target.type === "model") requireAgent(target.agent, placeOf(["target", "agent"]), Object.keys(agents));
  const fault = findCaseFault(entries, judge !== undefined);
  if (fault) throw faultAt(placeOf(["cases", fault.index]), fault.message);
  const dataset: AssistantDataset = {
    kind: "assistant",
    name,
    target,
    ...(judge && { judge: chooseModel({ value: judge, place: placeOf(["judge"]) }, models.providers) }),
    cases: entries.map((entry) => toAssistantCase(entry, "config")),
  };
  const readers: TextReaders = new Map(entries.map(({ prompt }) => [sha256(prompt), () => prompt]));
  return { datasets: [dataset], readers, articleFiles: new Map(), problems: [] };
}

export function loadDatasets(root: string, definitions: Definitions): LoadedDatasets {
  const parts = [
    ...loadArticles(root, definitions),
    ...[...filesIn(join(root, "datasets"), ".yaml")].map(([name, path]) => loadAssistant(name, path, definitions)),
  ];
  const readers = new Map(parts.flatMap((part) => [...part.readers]));
  return {
    datasets: parts.flatMap((part) => part.datasets),
    texts: { get: (hash) => readers.get(hash)?.(), keys: () => readers.keys() },
    articleFiles: new Map(parts.flatMap((part) => [...part.articleFiles])),
    problems: parts.flatMap((part) => part.problems),
  };
}
