import { existsSync, statSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { PACKAGE_ROOT } from "../package-root.ts";
import { listFolder } from "./disk.ts";
import { ARTICLE_DATA, ARTICLE_INDEX, articlesPath, labelsPath } from "./paths.ts";
import { faultAt } from "./source.ts";

export const PACKAGE_CONFIG = join(PACKAGE_ROOT, "config");

export interface FolderOptions {
  /** Only the default folder may be absent: a mistyped one must not pass for the package's. */
  mayBeMissing?: boolean;
}

export function requireFolder(directory: string, { mayBeMissing }: FolderOptions): void {
  if (existsSync(directory) ? statSync(directory).isDirectory() : mayBeMissing) return;
  throw faultAt(directory, "no such folder; give --config the path of a config folder");
}

/** A folder's files of one type, by their name without the extension. */
export function filesIn(folder: string, extension: ".yaml" | ".md"): Map<string, string> {
  const paths = listFolder(folder).filter((path) => extname(path) === extension);
  return new Map(paths.map((path) => [basename(path, extension), path]));
}

/** The directory's own files, over the package's. */
export function layeredFiles(directory: string, folder: string, extension: ".yaml" | ".md"): Map<string, string> {
  return new Map([PACKAGE_CONFIG, directory].flatMap((root) => [...filesIn(join(root, folder), extension)]));
}

export function hasDatasets(directory: string): boolean {
  const hasArticles = [ARTICLE_INDEX, ARTICLE_DATA].some((name) => existsSync(join(directory, name)));
  return hasArticles || filesIn(join(directory, "datasets"), ".yaml").size > 0;
}

/** The folder whose datasets are in use. */
export function datasetRoot(directory: string): string {
  return hasDatasets(directory) ? directory : PACKAGE_CONFIG;
}

const SETTINGS_FILES = [ARTICLE_INDEX, "agents.yaml", "providers.yaml", "models.yaml", "prices.yaml"];

/** Were a `.yml` file passed over, the package's settings would run in place of the team's. */
export function refuseShortExtension(directory: string): void {
  const misnamed = [
    ...SETTINGS_FILES.map((name) => join(directory, name.replace(".yaml", ".yml"))),
    ...["extractors", "datasets"].flatMap((folder) => listFolder(join(directory, folder))),
  ].find((path) => extname(path) === ".yml" && existsSync(path));
  if (misnamed) throw faultAt(misnamed, "rename this file to end in .yaml");
}

/** `cmdlineextract.md` or `CmdlineExtract.txt` would be passed over, and the package's prompt tested in its place. */
export function refuseMisnamedPrompts(directory: string): void {
  const own = listFolder(join(directory, "prompts")).map((path) => basename(path));
  for (const agent of filesIn(join(PACKAGE_CONFIG, "prompts"), ".md").keys()) {
    const alike = own.find((name) => name.split(".")[0]?.toLowerCase() === agent.toLowerCase());
    if (alike && !own.includes(`${agent}.md`)) {
      throw faultAt(join(directory, "prompts", alike), `would not be read as ${agent}'s prompt; name it ${agent}.md`);
    }
  }
}

/** Every file under `root` that loading may read. */
export function loadablePaths(root: string): string[] {
  const keys = listFolder(join(root, ARTICLE_DATA)).map((path) => basename(path));
  return [
    ...[...SETTINGS_FILES, ...keys.map(articlesPath), ...keys.map(labelsPath)].map((path) => join(root, path)),
    ...["extractors", "prompts", "contracts", "datasets"].flatMap((folder) => listFolder(join(root, folder))),
  ].filter((path) => existsSync(path));
}
