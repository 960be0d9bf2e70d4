/** Where a dataset's files are, from the config folder. */
export const ARTICLE_INDEX = "eval_articles.yaml";
export const ARTICLE_DATA = "eval_articles_data";

export function articlesPath(dataset: string): string {
  return `${ARTICLE_DATA}/${dataset}/articles.json`;
}

export function labelsPath(dataset: string): string {
  return `${ARTICLE_DATA}/${dataset}/ground_truth.json`;
}

export function assistantPath(dataset: string): string {
  return `datasets/${dataset}.yaml`;
}
