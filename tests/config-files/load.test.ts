import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Catalog } from "../../shared/config/catalog.ts";
import { PACKAGE_CONFIG } from "../../shared/config-files/folder.ts";
import { configSignature, inspectConfig, loadConfig } from "../../shared/config-files/load.ts";
import { readPromptFile } from "../../shared/config-files/prompt-file.ts";
import { BadInputError } from "../../shared/errors.ts";
import { A, ARTICLE_FILES, ARTICLES, B, folderWith, HELP_DATASET, INDEX, json, LABELS, meaningOf } from "./folders.ts";

const load = (files) => loadConfig(folderWith(files));
const loadArticles = (files = {}) => load({ ...ARTICLE_FILES, ...files });
const index = (...lines) => ({ [INDEX]: `subagents:\n  cmdline:\n${lines.map((line) => `  - ${line}\n`).join("")}` });

test("the shipped dataset files are in step", () => {
  const { catalog, problems } = inspectConfig(PACKAGE_CONFIG);
  expect(problems).toEqual([]);
  expect(Catalog.parse(catalog)).toEqual(catalog);
  expect(catalog.datasets.filter(({ kind }) => kind === "extraction")).toHaveLength(7);
});

describe("what a folder lacks", () => {
  test("comes from the package, but datasets only when it has none", async () => {
    const shipped = (await loadConfig(PACKAGE_CONFIG)).catalog;
    expect((await load({})).catalog).toEqual(shipped);
    const { catalog } = await loadArticles({ "eval_articles_data/sigma/ground_truth.json": "{", "prompts/x.txt": "" });
    expect(catalog.datasets.map(({ name }) => name)).toEqual(["cmdline"]);
    expect(catalog.agents).toEqual(shipped.agents);
  });

  test("is an error when the folder itself is missing, unless it may be", async () => {
    const missing = join(folderWith(), "typo");
    await expect(loadConfig(missing)).rejects.toThrow("no such folder");
    expect((await loadConfig(missing, { mayBeMissing: true })).catalog.datasets.length).toBeGreaterThan(6);
  });

  test("never includes the key of a provider that it redefines", async () => {
    const { catalog } = await load({ "providers.yaml": "openai: { protocol: openai, base_url: http://127.0.0.1:1 }" });
    expect(catalog.models.providers.openai.api_key_env).toBeUndefined();
    expect(catalog.models.providers.anthropic.api_key_env).toBe("ANTHROPIC_API_KEY");
  });
});

describe("articles", () => {
  test("take their count from the YAML, and a different copy only warns", async () => {
    const { catalog, texts, warnings } = await load({
      ...index(`{ url: ${A}, expected_count: 3 }`),
      [ARTICLES]: json([{ url: A, title: "A", content: "text", expected_count: 9 }]),
      [LABELS]: json([{ url: A, expected_items: [] }]),
    });
    const [article] = catalog.datasets[0].cases;
    expect(article).toMatchObject({ id: A, expected_count: 3, expected_items: null, text_chars: 4 });
    expect(texts.get(article.text_sha256)).toBe("text");
    expect(warnings).toEqual([expect.stringContaining("expected_count 9"), expect.stringContaining("only its count")]);
  });

  test("in one file only are set aside", async () => {
    const { catalog, warnings } = await loadArticles(
      index(`{ url: ${B}, expected_count: 0 }`, "{ url: https://example.org/c, expected_count: 2 }"),
    );
    expect(catalog.datasets[0]).toMatchObject({
      cases: [{ id: B, expected_items: [] }],
      missing_fixtures: [{ id: "https://example.org/c", expected_count: 2 }],
    });
    expect(warnings).toHaveLength(3);
  });

  test("read the same with a byte-order mark, CRLF, anchors and quoted numbers", async () => {
    const files = {
      ...ARTICLE_FILES,
      [INDEX]: `one: &one { expected_count: "1" }\nsubagents:\n  cmdline:\n  - { <<: *one, url: " ${A}" }\n  - { url: ${B}, expected_count: '0' }`,
    };
    const saved = Object.entries(files).map(([path, text]) => [path, `\uFEFF${text.replaceAll("\n", "\r\n")}`]);
    expect(await meaningOf(folderWith(Object.fromEntries(saved)))).toEqual(await meaningOf(folderWith(ARTICLE_FILES)));
  });
});

describe("agents", () => {
  test("inherit a model only under the same provider", async () => {
    const { catalog } = await load({
      "agents.yaml": `defaults: { provider: openai, model: gpt-x, parameters: { temperature: "0.5" } }
agents:
  CmdlineExtract: { provider: builtin, attention: false }
  RegistryExtract: { parameters: { top_p: 1 } }`,
    });
    const { CmdlineExtract, RegistryExtract, ProcTreeExtract } = catalog.agents;
    expect(CmdlineExtract.model).toBe(catalog.models.providers.builtin.default_model);
    expect(CmdlineExtract.layout?.attention).toBeUndefined();
    expect(ProcTreeExtract.layout.attention).toBeDefined();
    expect(RegistryExtract).toMatchObject({ model: "gpt-x", parameters: { temperature: 0.5, top_p: 1 } });
  });

  test("are the same whatever the prompt's line endings", async () => {
    const text = "---\ntask: |\n  One\n  Two\n---\nFirst\n\n---\nSecond\n";
    const prompt = { system: "First\n\n---\nSecond", task: "One\nTwo\n" };
    for (const saved of [text, `\uFEFF${text.replaceAll("\n", "\r\n")}`]) {
      expect((await load({ "prompts/Helper.md": saved })).catalog.agents.Helper.prompt).toEqual(prompt);
    }
  });

  test.each([
    ["{name} is plain text\n", { system: "{name} is plain text" }],
    ["---\ntask: Only this\n---\n", { task: "Only this" }],
    ['{"role": "R", "objective": "O", "json_example": {"a": 1}}', { system: "R", task: "O", json_example: '{"a":1}' }],
  ])("take an override from %j", async (text, prompt) => {
    expect(await readPromptFile(join(folderWith({ "p.txt": text }), "p.txt"))).toEqual(prompt);
  });
});

test("an assistant case's text is its prompt, and a bare id keeps its zeros", async () => {
  const { catalog, texts } = await load({ "datasets/help.yaml": HELP_DATASET.replace("docs/retention", "007") });
  const [{ cases }] = catalog.datasets;
  expect(cases).toMatchObject([{ id: "007", title: "How long are bundles kept?", source: "config" }]);
  expect(texts.get(cases[0].text_sha256)).toBe("How long are bundles kept?");
});

const bomb = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`).join("\n");
const mergeBomb = Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} { <<: [*a${n}, *a${n}] }`).join("\n");
const help = (from, to) => ({ "datasets/help.yaml": HELP_DATASET.replace(from, to) });

test.each([
  [/eval_articles.yaml:3: .*expected_count: missing or empty/, index(`{ url: ${A} }`)],
  [/eval_articles.yaml:4: .*expected_count: missing or empty/, index(`url: ${A}\n    expected_count:`)],
  [/eval_articles.yaml:3: .*expected_count/, index(`{ url: ${A}, expected_count: "1.000" }`)],
  [/yaml:4: .* duplicate .*yaml:3/, index(`{ url: ${A}, expected_count: 1 }`, `{ url: ${A}, expected_count: 2 }`)],
  [/prices.yaml:2: "mine" names no provider/, { "prices.yaml": "# Ours\nmine: { input: 1, output: 2 }" }],
  [/models.yaml:1: "mine" names no provider/, { "models.yaml": "mine: { sampling: false }" }],
  [/articles.json:1: expected "\[" but found "{"/, { "eval_articles_data/cmdline/articles.json": "{}" }],
  [/eval_articles.yaml:2: unknown extractor "cmd"/, { [INDEX]: "subagents:\n  cmd: []" }],
  [/eval_articles.yaml:3: "cmdline" is given twice/, { [INDEX]: "subagents:\n  cmdline: []\n  cmdline: []" }],
  [/eval_articles.yaml:2: not valid YAML/, { [INDEX]: "subagents:\n\tcmdline: []" }],
  [/eval_articles.yaml: .*alias/, { [INDEX]: `a0: &a0 x\n${bomb}` }],
  [/eval_articles.yaml: .*alias/, { [INDEX]: `a0: &a0 { x: 1 }\n${mergeBomb}` }],
  [/eval_articles.yaml: nested more than/, { [INDEX]: "subagents: &self [*self]" }],
  [/eval_articles.yaml/, { [INDEX]: "[".repeat(20_000) }],
  [/articles.json:3: a comma follows/, { [ARTICLES]: `[\n{"url": "a",\n"content": "b"},\n]` }],
  [/articles.json:3: not valid JSON/, { [ARTICLES]: `[\n{"url": "a",\n"content": "C:\\dir"}]` }],
  [/articles.json:2: content: missing/, { [ARTICLES]: `[\n{"url": "a"}]` }],
  [/articles.json: not UTF-8/, { [ARTICLES]: Buffer.from("\uFEFF[]", "utf16le") }],
  [/agents.yaml:2: unknown agent "Typo"/, { "agents.yaml": "agents:\n  Typo: {}" }],
  [/agents.yaml:1: unknown provider "opneai"/, { "agents.yaml": "defaults: { provider: opneai }" }],
  [/agents.yaml:2: .*no-break spaces/, { "agents.yaml": "defaults:\n  provider:\u00a0openai\n  model: m" }],
  [/CmdlineExtract.txt: .* name it CmdlineExtract.md/, { "prompts/CmdlineExtract.txt": "Mine" }],
  [/cmdlineextract.md: .* name it CmdlineExtract.md/, { "prompts/cmdlineextract.md": "Mine" }],
  [/agents.yml: rename/, { "agents.yml": "" }],
  [/X.md:2: unknown key "tsak"/, { "prompts/X.md": "---\ntsak: a\n---\nBody" }],
  [/X.md: the prompt is empty/, { "prompts/X.md": "\n" }],
  [/help.yaml:5: cases.0: unknown key "promt"; use one of id, prompt/, help("prompt", "promt")],
  [/help.yaml:4: nothing would score/, help(/ {4}checks:.*/s, "")],
  [/help.yaml:8: the id .* twice/, help(/ {2}- id.*/s, "$&$&")],
  [/help.yaml:1: unknown agent/, help(/type: http.*"/, "type: model, agent: Nobody")],
  [/help.yaml:2: unknown provider/, help("cases:", "judge: { provider: x, model: y }\ncases:")],
])("refuses in one line: %s", async (message, files) => {
  const error = await loadArticles(files).catch((caught) => caught);
  expect(error).toBeInstanceOf(BadInputError);
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain("\n");
});

test("refuses a file past the size limit", async () => {
  const folder = folderWith({ "agents.yaml": "" });
  truncateSync(join(folder, "agents.yaml"), 17 * 1024 * 1024);
  await expect(loadConfig(folder)).rejects.toThrow("limit of 16 MB");
});

test("the signature follows the files that are loaded, and no others", async () => {
  const folder = folderWith(ARTICLE_FILES);
  const signature = await configSignature(folder);
  writeFileSync(join(folder, "notes.txt"), "x");
  expect(await configSignature(folder)).toBe(signature);
  writeFileSync(join(folder, LABELS), "[]");
  expect(await configSignature(folder)).not.toBe(signature);
});
