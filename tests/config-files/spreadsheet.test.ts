import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { importCases } from "../../cli/actions/dataset-transfer.ts";
import { formatCsv } from "../../shared/config-files/csv.ts";
import { A, ARTICLE_FILES, ARTICLES, B, filesOf, folderWith, HELP_DATASET, json, meaningOf } from "./folders.ts";

const LIMIT = 32_767;
const DATASET = "datasets/help.yaml";
const LONG_TEXT = "They ran whoami /all.\n".repeat(2000);

/** Returns what the import wrote to stderr. */
async function importCsv(config: string, dataset: string, rows: string[][]) {
  const [stdout, stderr] = [process.stdout, process.stderr].map((each) =>
    vi.spyOn(each, "write").mockReturnValue(true),
  );
  onTestFinished(() => [stdout, stderr].forEach((spy) => void spy.mockRestore()));
  await importCases({ config, data: "", dataset }, join(folderWith({ "f.csv": formatCsv(rows) }), "f.csv"));
  return stderr.mock.calls.join("");
}

function createArticles(content: string) {
  return folderWith({
    ...ARTICLE_FILES,
    [ARTICLES]: json([
      { url: A, content },
      { url: B, content: "None." },
    ]),
  });
}

function createCase(fields: object) {
  const entry = { id: "a", prompt: "p", checks: [{ name: "a", answer_contains: "b" }], ...fields };
  return folderWith({ [DATASET]: `${HELP_DATASET}  - ${JSON.stringify(entry)}\n` });
}

test.each([
  ["at the limit", LONG_TEXT, (text) => text.slice(0, LIMIT)],
  ["with CRLF converted", LONG_TEXT.replaceAll("\n", "\r\n"), (text) => text.slice(0, LIMIT).replaceAll("\r", "")],
  ["with LF converted", LONG_TEXT, (text) => text.slice(0, LIMIT).replaceAll("\n", "\r\n")],
  ["after a formula guard", `=${LONG_TEXT}`, (text) => text.slice(0, LIMIT - 1)],
  ["inside a surrogate pair", "😀".repeat(20_000), (text) => text.slice(0, LIMIT)],
  ["by code points", "😀 a".repeat(20_000), (text) => [...text].slice(0, LIMIT).join("")],
])("an article truncated %s keeps its text, and takes the new count", async (_name, content, truncate) => {
  const config = createArticles(content);
  const rows = [
    ["url", "expected_count", "content"],
    [A, "5", truncate(content)],
  ];
  expect(await importCsv(config, "cmdline", rows)).toContain("f.csv:2: content is a truncated copy");
  const { catalog, texts } = await meaningOf(config);
  const [article] = catalog.datasets[0].cases;
  expect([article.expected_count, texts.get(article.text_sha256) === content]).toEqual([5, true]);
});

test.each([
  ["a new article", "https://example.org/new", LONG_TEXT.slice(0, LIMIT)],
  ["an edited copy", A, LONG_TEXT.slice(0, LIMIT).replace("They", "He")],
])("%s of the truncated length is refused", async (_name, url, content) => {
  const config = createArticles(LONG_TEXT);
  const before = filesOf(config);
  const rows = [
    ["url", "expected_count", "content"],
    [url, "5", content],
  ];
  await expect(importCsv(config, "cmdline", rows)).rejects.toThrow(/f.csv:2: content: has \d+ characters/);
  expect(filesOf(config)).toEqual(before);
});

test.each([LONG_TEXT.slice(0, 20_000), `${LONG_TEXT}More.`])(
  "a deliberate edit of a long text is taken",
  async (content) => {
    const config = createArticles(LONG_TEXT);
    await importCsv(config, "cmdline", [
      ["url", "content"],
      [A, content],
    ]);
    expect((await meaningOf(config)).catalog.datasets[0].cases[0].text_chars).toBe(content.length);
  },
);

test.each([
  ["prompt", LONG_TEXT, LONG_TEXT.slice(0, LIMIT)],
  ["input", LONG_TEXT, JSON.stringify(LONG_TEXT).slice(0, LIMIT)],
  ["input", true, "TRUE"],
  ["input", 123456789012345, "1.23457E+14"],
  ["reference_answer", "1234567890123456789", "1,23457E+18"],
  ["reference_answer", "1234567890123456789", "1234567890123450000"],
  ["reference_answer", "01234", "1234"],
  ["reference_answer", "1.50", "1.5"],
  ["reference_answer", "2026-01-05", "1/5/2026"],
  ["reference_answer", "3/4", "4-Mar"],
])("an altered %s keeps its stored value (%#)", async (field, stored, cell) => {
  const config = createCase({ [field]: stored });
  const before = filesOf(config);
  expect(
    await importCsv(config, "help", [
      ["id", field],
      ["a", cell],
    ]),
  ).toContain("the stored value is kept");
  expect(filesOf(config)).toEqual(before);
});

test.each([
  ["007", "7", "f.csv:2: the id 7 is a spreadsheet's format of the stored id 007"],
  ["1234567890123456789", "1.23457E+18", "of the stored id 1234567890123456789"],
  ["17", "17.0", "of the stored id 17"],
  ["a", "1.23457E+18", "f.csv:2: id: 1.23457E+18 is a spreadsheet's rounding"],
])("with the stored id %s, the id %s is refused", async (id, cell, message) => {
  const rows = [
    ["id", "prompt", "checks"],
    [cell, "p", '[{"name": "a", "answer_contains": "b"}]'],
  ];
  await expect(importCsv(createCase({ id }), "help", rows)).rejects.toThrow(message);
});

test("another number is an edit", async () => {
  const config = createCase({ id: "7", reference_answer: "01234" });
  await importCsv(config, "help", [
    ["id", "reference_answer"],
    ["7", "1235"],
  ]);
  expect((await meaningOf(config)).catalog.datasets[0].cases[1].reference_answer).toBe("1235");
});
