import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { onTestFinished } from "vitest";
import { eachText } from "../../shared/config/catalog.ts";
import { loadConfig } from "../../shared/config-files/load.ts";
import type { FileChange, FileReader } from "../../shared/config-files/source.ts";

export const INDEX = "eval_articles.yaml";
export const ARTICLES = "eval_articles_data/cmdline/articles.json";
export const LABELS = "eval_articles_data/cmdline/ground_truth.json";
export const A = "https://example.org/a";
export const B = "https://example.org/b";

export const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

export const ARTICLE_FILES = {
  [INDEX]: `# Our set\nsubagents:\n  cmdline:\n    # First\n    - url: ${A}\n      expected_count: 1 # checked\n    - url: "${B}"\n      expected_count: 0\n`,
  [ARTICLES]: json([
    { url: A, title: "A", content: "They ran whoami /all on the café's till." },
    { url: B, title: "B", content: "Nothing was run on any of the hosts." },
  ]),
  [LABELS]: json([
    { url: A, expected_items: ["whoami /all"] },
    { url: B, expected_items: [] },
  ]),
};

export const HELP_DATASET = `target: { type: http, url: "http://127.0.0.1:8900/ask" }
cases:
  # Asked every week
  - id: docs/retention
    prompt: How long are bundles kept?
    checks:
      - { name: says-how, answer_contains: prune }
`;

/** A folder that is removed when the test ends. */
export function folderWith(files: Record<string, string | Uint8Array> = {}) {
  const folder = mkdtempSync(join(tmpdir(), "plumbline-config-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

/** What a folder means, with every text read, apart from how its files are laid out. */
export async function meaningOf(folder: string) {
  const { catalog, texts, warnings } = await loadConfig(folder);
  return { catalog, texts: new Map(eachText(texts)), warnings };
}

export function filesOf(folder: string) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, "utf8")]));
}

export function readerOf(files: Record<string, string>): FileReader {
  return (path) => (files[path] === undefined ? undefined : { path, text: files[path] });
}

export function applied(files: Record<string, string>, changes: FileChange[]) {
  return { ...files, ...Object.fromEntries(changes.map(({ path, after }) => [path, after])) };
}
