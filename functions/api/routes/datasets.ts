import { createRoute } from "@hono/zod-openapi";
import { z } from "zod";
import { articleIdOf, getCurrentDataset } from "../../../shared/catalog/lookup.ts";
import type { Dataset } from "../../../shared/datasets/dataset.ts";
import { DatasetEntry, getCatalog } from "../../../shared/store/catalog.ts";
import { newRouter, replies, SubagentQuery } from "../router.ts";

const Article = z.object({
  url: z.string().describe("The case's id, which for an article is its URL."),
  title: z.string().nullable(),
  expected_count: z.int().nullable(),
  expected_items: z.array(z.string()).nullable(),
  article_id: z.int(),
  characters: z.int().nullable(),
  found: z.boolean().describe("False for a URL that is listed but has no article."),
  from_static: z.boolean().describe("True when it comes from the config folder."),
});

function articlesOf(dataset: Dataset): z.infer<typeof Article>[] {
  const present = dataset.cases.map((entry) => ({
    url: entry.id,
    title: entry.title,
    expected_count: "expected_count" in entry ? entry.expected_count : null,
    expected_items: "expected_items" in entry ? entry.expected_items : null,
    article_id: articleIdOf(entry.id),
    characters: entry.text_chars,
    found: true,
    from_static: !("source" in entry) || entry.source === "config",
  }));
  const missing = (dataset.kind === "extraction" ? dataset.missing_fixtures : []).map(({ id, expected_count }) => ({
    url: id,
    title: null,
    expected_count,
    expected_items: null,
    article_id: articleIdOf(id),
    characters: null,
    found: false,
    from_static: false,
  }));
  return [...present, ...missing];
}

export const datasetRoutes = newRouter()
  .openapi(
    createRoute({
      method: "get",
      path: "/datasets",
      summary: "List the datasets",
      responses: replies(
        z.object({
          active_version: z.int(),
          max_executions: z.int(),
          datasets: z.array(DatasetEntry.omit({ key: true })),
        }),
      ),
    }),
    async (c) => {
      const { active_version, datasets } = await getCatalog(c.var.services);
      const max_executions = c.var.services.settings.MAX_EVAL_EXECUTIONS_PER_LAUNCH;
      return c.json({ active_version, max_executions, datasets: datasets.map(({ key, ...entry }) => entry) }, 200);
    },
  )
  .openapi(
    createRoute({
      method: "get",
      path: "/subagent-eval-articles",
      summary: "List a dataset's cases and their labels",
      request: { query: SubagentQuery },
      responses: replies(z.object({ subagent: z.string(), total: z.int(), articles: z.array(Article) })),
    }),
    async (c) => {
      const { dataset } = await getCurrentDataset(c.var.services, c.req.valid("query").subagent);
      const articles = articlesOf(dataset);
      return c.json({ subagent: dataset.name, total: articles.length, articles }, 200);
    },
  );
