import { z } from "zod";
import { DatasetName, ExtractionCase } from "./dataset.ts";

const Url = z
  .string()
  .trim()
  .min(1, "the URL is empty; fill it in")
  .max(ExtractionCase.shape.id.maxLength ?? Infinity);

function countHelp({ input }: { input?: unknown }): string {
  const found =
    input === undefined || input === null ? "missing or empty" : `"${String(input).slice(0, 40)}" is no count`;
  return `${found}; write the number of items to expect in plain digits, 0 for none`;
}

export const ListedArticle = z.object({
  url: Url,
  expected_count: z.int({ error: countHelp }).nonnegative({ error: countHelp }),
});
export type ListedArticle = z.infer<typeof ListedArticle>;

/** `eval_articles.yaml`: which articles each dataset holds, and the one count that is scored against. */
export const ArticleIndex = z.object({ subagents: z.record(DatasetName, z.array(ListedArticle).nullable()) });
export type ArticleIndex = z.infer<typeof ArticleIndex>;

/** An entry of `articles.json`. Its count is a copy that is only compared with the index's. */
export const ArticleSnapshot = z.object({
  url: Url,
  title: z.string().nullish(),
  content: z.string(),
  expected_count: z.unknown().optional(),
});
export type ArticleSnapshot = z.infer<typeof ArticleSnapshot>;

const Item = z.string().refine((item) => item.trim() !== "", "the item is empty; remove it");

export const AcceptableItem = z.preprocess(
  (item) => (typeof item === "string" ? { value: item } : item),
  z.object({
    value: Item,
    justification: z
      .string()
      .nullish()
      .transform((text) => text ?? ""),
  }),
);

/** An entry of `ground_truth.json`. */
export const ArticleLabels = z.object({
  url: Url,
  expected_items: z.array(Item).nullish(),
  acceptable_items: z.array(AcceptableItem).nullish(),
});
export type ArticleLabels = z.infer<typeof ArticleLabels>;
