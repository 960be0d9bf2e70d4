import { z } from "zod";
import type { CaseTexts } from "../config/catalog.ts";
import { AcceptableItem, ArticleLabels, ListedArticle } from "./article-files.ts";
import { AssistantCaseEntry } from "./assistant-file.ts";
import type { Dataset } from "./dataset.ts";

/** An article and its labels in one row. As an edit, a field that is left out stays as it is. */
export const ArticleRecord = z.object({
  url: ListedArticle.shape.url,
  title: z.string().optional(),
  expected_count: ListedArticle.shape.expected_count.optional(),
  expected_items: ArticleLabels.shape.expected_items,
  acceptable_items: z.array(AcceptableItem).optional(),
  content: z.string().optional(),
});
export type ArticleRecord = z.infer<typeof ArticleRecord>;

export const CASE_FIELDS = {
  extraction: Object.keys(ArticleRecord.shape),
  assistant: Object.keys(AssistantCaseEntry.shape),
} satisfies Record<Dataset["kind"], string[]>;

/** A row of a CSV or JSON Lines file. */
export type Row = Record<string, unknown>;

/** Each case as a row that `dataset import` reads back. */
export function rowsOf(dataset: Dataset, texts: CaseTexts): Row[] {
  return dataset.cases.map((each) => {
    const text = texts.get(each.text_sha256);
    const fields: Row = { ...each, url: each.id, content: text, prompt: text };
    return { dataset: dataset.name, ...Object.fromEntries(CASE_FIELDS[dataset.kind].map((key) => [key, fields[key]])) };
  });
}

/** An edit to a dataset's files. */
export const Patch = z.object({
  files: z.array(z.string()).describe("The files that it changes, from the root of the repository."),
  patch: z
    .string()
    .describe("For `git apply` at the root of the repository. Save it with its line endings as they are."),
});
export type Patch = z.infer<typeof Patch>;
