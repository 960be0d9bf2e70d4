import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readArticlesFile } from "../../shared/config-files/articles-file.ts";
import { fromPieces, hashesIn } from "../../shared/config-files/file-pieces.ts";
import { loadConfig } from "../../shared/config-files/load.ts";
import { sha256 } from "../../shared/hash.ts";
import { A, ARTICLES, B, folderWith, INDEX, json, LABELS } from "../config-files/folders.ts";
import { runCli } from "../support/cli.ts";
import { commandOf, itemsReply, reportStack, reports, urlOf, writeReports } from "../support/reports.ts";
import { scratchDir, testStack } from "../support/stack.ts";

const index = `# Our set\nsubagents:\n    cmdline:\n    -   url: ${A}\n        expected_count: 2   # checked\n    -   {url: "${B}", expected_count: 0}\n`;
const articles = [
  { url: A, title: "A", expected_count: 2, content: 'They ran whoami /all on the café\'s "content": "till" 🧾.' },
  { url: B, title: "B", expected_count: 0, content: "Nothing was run on any of the hosts." },
];
const labels = [{ url: A, expected_items: ["whoami /all", "zzz qqq"] }];
const ascii = (text) => text.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

const STYLES = {
  indented: [json, (text) => text],
  "on one line, with no last newline": [JSON.stringify, (text) => text.trimEnd()],
  "with CRLF and a byte-order mark": [json, (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  "with tabs and \\u escapes": [(value) => ascii(JSON.stringify(value, null, "\t")), (text) => text],
  "with escaped slashes": [(value) => json(value).replaceAll("/", "\\/"), (text) => text],
};
const FOLDER = "évals/our config";

async function repository([toJson, save]) {
  const files = { [INDEX]: index, [ARTICLES]: toJson(articles), [LABELS]: toJson(labels) };
  const root = folderWith(
    Object.fromEntries(Object.entries(files).map(([path, text]) => [join(FOLDER, path), save(text)])),
  );
  execFileSync("git", ["init", "-q"], { cwd: root });
  const configDir = join(root, FOLDER);
  const stack = await testStack({ configDir });
  async function applyPatch(route, body) {
    const { patch, detail } = (await stack.call("POST", `/datasets/cmdline/${route}`, body)).body;
    expect(detail).toBeUndefined();
    execFileSync("git", ["apply"], { cwd: root, input: patch, stdio: "pipe" });
    const { catalog, warnings } = await loadConfig(configDir);
    expect(warnings).toEqual([]);
    return catalog.datasets[0].cases;
  }
  return { stack, configDir, applyPatch };
}

const ARTICLE = {
  url: "https://example.org/c",
  title: "C",
  content: "Then\r\nnet user ran.",
  expected_items: ["net user"],
};

test.each(Object.keys(STYLES))("git applies patches to files saved %s", async (style) => {
  const { stack, applyPatch } = await repository(STYLES[style]);
  const findings = async () => (await stack.call("GET", "/datasets/cmdline/findings")).body.findings;
  const [finding] = await findings();
  expect(finding).toMatchObject({ kind: "label_absent", item: "zzz qqq" });

  const [first] = await applyPatch("findings-patch", { ids: [finding.id] });
  expect(first).toMatchObject({ expected_count: 1, expected_items: ["whoami /all"] });
  expect(await findings()).toEqual([]);

  const cases = await applyPatch("article-patch", ARTICLE);
  expect(cases).toMatchObject([first, { id: B }, { text_sha256: sha256(ARTICLE.content), expected_count: 1 }]);
});

test("a patch creates the labels file, and refuses what it cannot do", async () => {
  const { stack, configDir, applyPatch } = await repository(STYLES.indented);
  rmSync(join(configDir, LABELS));
  expect((await applyPatch("article-patch", ARTICLE)).at(-1).expected_items).toEqual(["net user"]);

  const refusal = async (route, body) => (await stack.call("POST", `/datasets/cmdline/${route}`, body)).body.detail;
  expect(await refusal("article-patch", ARTICLE)).toMatch(/already has/);
  expect(await refusal("article-patch", { url: "new", content: "Text" })).toMatch(/has no count/);
  expect(await refusal("findings-patch", { ids: ["00000000"] })).toMatch(/no finding has the id/);
});

test("a file is kept byte for byte without its articles, and each is read back from its place", async () => {
  const path = join(await scratchDir(), "articles.json");
  const contents = fc.array(fc.string({ unit: "binary" }), { maxLength: 4 });
  const styles = [fc.constantFrom(JSON.stringify, json), fc.boolean(), fc.constantFrom("", "\uFEFF")];
  const property = fc.property(contents, ...styles, (all, toJson, escaped, mark) => {
    const entries = all.map((content, n) => ({ url: `é${n}`, title: '"content": "', meta: { content: "x" }, content }));
    const plain = toJson([{ url: "unlisted", content: "é" }, ...entries]);
    const file = mark + (escaped ? ascii(plain) : plain);
    writeFileSync(path, file);
    const { pieces, readers } = readArticlesFile(path, new Set(entries.map(({ url }) => url)));
    const texts = new Map([...readers].map(([hash, read]) => [hash, read()]));

    expect(texts).toEqual(new Map(all.map((content) => [sha256(content), content])));
    expect(hashesIn(pieces)).toEqual(all.map(sha256));
    expect(fromPieces(pieces, texts)).toBe(file);
  });
  await fc.assert(property);
});

test("an article that is edited after its folder was read is not passed off as the old one", async () => {
  const path = join(await scratchDir(), "articles.json");
  writeFileSync(path, json([{ url: A, content: "before" }]));
  const read = readArticlesFile(path, new Set([A])).readers.get(sha256("before"));
  writeFileSync(path, json([{ url: A, content: "later!" }]));
  expect(read).toThrow(/changed while it was being read/);
});

test("an item that every version finds is accepted, and history is rescored with no model call", async () => {
  const { stack, provider, configDir } = await reportStack(1, { reply: () => itemsReply(commandOf(0), "net user") });
  await writeReports(configDir, [{ ...reports(1)[0], content: `They ran ${commandOf(0)} and then net user there.` }]);
  for (const model of ["one", "two"]) await stack.run({ overrides: { provider: "openai", model } });
  const history = async () => (await stack.call("GET", "/subagent-eval-aggregate?subagent=cmdline")).body.aggregates;
  expect(await history()).toMatchObject([{ raw_mae: 1 }, { raw_mae: 1 }]);

  const dataset = (...args) => runCli(["--config", configDir, "--data", stack.dataDir, "--json", "dataset", ...args]);
  expect((await dataset("check")).json().findings).toEqual([]);
  const { findings } = (await dataset("check", "--with-runs")).json();
  expect(findings).toMatchObject([
    { kind: "unlabelled_item", case_id: urlOf(0), item: "net user", passage: expect.stringContaining("then net user") },
  ]);
  expect((await dataset("accept", findings[0].id)).code).toBe(0);

  expect(await history()).toMatchObject([{ raw_mae: 0 }, { raw_mae: 0 }]);
  expect((await stack.call("GET", "/runs/1/results")).body.results).toMatchObject([{ expected_count: 2, f1: 1 }]);
  expect(provider.calls).toHaveLength(2);
}, 60_000);
