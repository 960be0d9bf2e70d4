import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import type { DatasetFiles } from "../config/catalog.ts";
import { hasDatasets } from "./folder.ts";
import type { LoadedConfig } from "./load.ts";
import { ARTICLE_INDEX, articlesPath, labelsPath } from "./paths.ts";

/** Outside a repository, patches apply from the folder's parent. */
function pathInRepository(directory: string): string {
  for (let root = directory; ; root = dirname(root)) {
    if (existsSync(join(root, ".git"))) return relative(root, directory).replaceAll(sep, "/");
    if (root === dirname(root)) return basename(directory);
  }
}

/** Null when the datasets are the package's, which no patch should change. */
export function readDatasetFiles(directory: string, { catalog, articleFiles }: LoadedConfig): DatasetFiles | null {
  if (!hasDatasets(directory)) return null;
  const datasets = catalog.datasets.filter(({ kind }) => kind === "extraction");
  const files = [ARTICLE_INDEX, ...datasets.flatMap(({ name }) => [articlesPath(name), labelsPath(name)])]
    .filter((path) => existsSync(join(directory, path)))
    // With its byte-order mark, which a patch must match.
    .map((path) => [path, articleFiles.get(path) ?? [readFileSync(join(directory, path), "utf8")]]);
  return { folder: pathInRepository(realpathSync(directory)), files: Object.fromEntries(files) };
}
