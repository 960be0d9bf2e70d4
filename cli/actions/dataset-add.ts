import { readArticle } from "../../shared/config-files/article-source.ts";
import { datasetKinds, requireKind } from "../../shared/config-files/dataset-kinds.ts";
import { hasArticle, putArticles } from "../../shared/config-files/edit-articles.ts";
import { assistantPath } from "../../shared/config-files/paths.ts";
import { parseAt } from "../../shared/config-files/source.ts";
import { folderReader } from "../../shared/config-files/write.ts";
import { ArticleRecord } from "../../shared/datasets/records.ts";
import { BadInputError, ConflictError } from "../../shared/errors.ts";
import type { ExitCode } from "../exit-code.ts";
import type { GlobalOptions } from "../options.ts";
import { saveEdit } from "./dataset-edit.ts";

interface AddOptions extends GlobalOptions {
  dataset: string;
  expectedCount?: number;
  item?: string[];
  url?: string;
  title?: string;
  replace?: boolean;
}

export async function addArticle(options: AddOptions, source: string): Promise<ExitCode> {
  const { config } = options;
  const { name: dataset, kind } = requireKind(datasetKinds(config), options.dataset, "--dataset");
  if (kind === "assistant") {
    throw new BadInputError(`${dataset} holds prompts; edit ${assistantPath(dataset)}, or use dataset import`);
  }
  const article = await readArticle(source);
  const { url = article.url, title = article.title, expectedCount, item } = options;
  const fields = { url, title, content: article.content, expected_count: expectedCount, expected_items: item };
  const value = parseAt(ArticleRecord, fields, "dataset add");
  const read = folderReader(config);
  if (!options.replace && hasArticle(read, dataset, value.url)) {
    throw new ConflictError(`${dataset} already has ${value.url}; give --replace, or another --url`);
  }
  const changes = putArticles(read, new Map([[dataset, [{ value, place: "--expected-count" }]]]));
  const text_chars = article.content.length;
  const summary = `Added "${title}" (${text_chars} characters) to ${dataset} as ${value.url}.`;
  return saveEdit(options, changes, summary, { dataset, url: value.url, title, text_chars });
}
