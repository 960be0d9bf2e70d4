import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { putArticles, removeArticles } from "../../shared/config-files/edit-articles.ts";
import { putAssistantCases, removeAssistantCases } from "../../shared/config-files/edit-assistant.ts";
import { loadConfig } from "../../shared/config-files/load.ts";
import { readPromptFile } from "../../shared/config-files/prompt-file.ts";
import { parseRows } from "../../shared/config-files/row-files.ts";
import { editYaml } from "../../shared/config-files/yaml-edit.ts";
import { parseYaml } from "../../shared/config-files/yaml-file.ts";
import { AssistantFile } from "../../shared/datasets/assistant-file.ts";
import { A, ARTICLE_FILES, ARTICLES, applied, B, folderWith, INDEX, LABELS, readerOf } from "./folders.ts";

const LONG_ID = "1234567890123456789";
const AMBIGUOUS = [LONG_ID, "01234", "0x1F", "0o17", "12e45678", "1234e56", "+4915112345678", ".inf", ".nan", "1e-400"];
const PATH = "datasets/help.yaml";
const HEADER = 'target: { type: http, url: "http://127.0.0.1:8900/ask" }\ncases:\n';
const CHECKS = "checks: [ { name: a, answer_contains: b } ]";

/** The first of `fields` is on line 4. */
const buildDataset = (...fields: string[]) =>
  `${HEADER}  - id: first\n${fields.map((each) => `    ${each}\n`).join("")}`;
const parseCases = (text: string) => parseYaml({ path: PATH, text }, AssistantFile).value.cases;
const parseInput = (input: string) => parseCases(buildDataset(`input: ${input}`, "prompt: p"))[0].input;
const parseValues = (text: string, format) => parseRows({ path: "f", text }, format).rows.map(({ value }) => value);

describe("a YAML dataset", () => {
  test.each(AMBIGUOUS)("refuses %s in a field of any type", (source) => {
    for (const [field, path] of [
      [`input: { order: [${source}] }`, "input.order.0"],
      [`checks: [{ name: a, tool_called: t, arguments: { id: ${source} } }]`, "checks.0.arguments.id"],
      [`checks: [{ name: a, answer_json_schema: { const: ${source} } }]`, "checks.0.answer_json_schema.const"],
      [`checks: [{ name: a, answer_contains: ${source} }]`, "checks.0.answer_contains"],
    ]) {
      const parse = () => parseCases(buildDataset(field, "prompt: p"));
      expect(parse).toThrow(`${PATH}:4: cases.0.${path}: ${source} would be read as`);
      expect(parse).toThrow(`quote it ("${source}")`);
    }
  });

  test.each(AMBIGUOUS)("keeps %s in a text field and in a key, also through an alias", (source) => {
    const text = buildDataset(`prompt: &a ${source}`, "reference_answer: *a", `input: [{ ${source}: 1 }, { *a : 2 }]`);
    expect(parseCases(text)).toMatchObject([
      { prompt: source, reference_answer: source, input: [{ [source]: 1 }, { [source]: 2 }] },
    ]);
  });

  test("refuses an anchor in a text field that an alias copies into the input", () => {
    const text = buildDataset(`prompt: &a ${LONG_ID}`, "input: { <<: { id: *a } }");
    expect(() => parseCases(text)).toThrow(`${PATH}:4: cases.0.input.id: ${LONG_ID}`);
  });

  test("reads an unambiguous number as that number", () => {
    expect(parseInput("[1.10, 1e3, 2.5E-7, .5, 0, -7, 9007199254740991, 0.10000000000000001]")).toEqual([
      1.1, 1000, 2.5e-7, 0.5, 0, -7, 9007199254740991, 0.1,
    ]);
  });

  test("reads any spelling in a number field, and ignores one in an unused field", async () => {
    const index = `subagents:\n  cmdline:\n    - { url: ${A}, expected_count: 007, ticket: ${LONG_ID} }\n    - { url: ${B}, expected_count: +2 }\n`;
    const { catalog } = await loadConfig(folderWith({ ...ARTICLE_FILES, [INDEX]: index }));
    expect(catalog.datasets[0].cases).toMatchObject([{ expected_count: 7 }, { expected_count: 2 }]);
  });

  test("never changes the digits of an integer", async () => {
    await fc.assert(
      fc.property(fc.stringMatching(/^[+]?\d{1,21}$/), (source) => {
        const isExact = String(Number(source)) === source;
        if (isExact) expect(JSON.stringify(parseInput(source))).toBe(source);
        else expect(() => parseInput(source)).toThrow(`quote it ("${source}")`);
      }),
      { seed: 12, numRuns: 200 },
    );
  });

  test("refuses text that a comment such as #17 truncates", async () => {
    const load = (...fields: string[]) => loadConfig(folderWith({ [PATH]: buildDataset(...fields, CHECKS) }));
    await expect(load("prompt: Refund order #17 now")).rejects.toThrow("help.yaml:4: #17 starts a comment");
    await expect(load("prompt: p", "input:", "  ticket: #17")).rejects.toThrow("help.yaml:6: #17 starts a comment");
    await expect(load('prompt: "Refund order #17" #2', "reference_answer: Done # 17")).resolves.toBeDefined();
  });
});

describe("a YAML edit", () => {
  test.each([...AMBIGUOUS, "1.10", "1e3", "-0", "True"])("leaves %s as it is written", (source) => {
    const text = `a: ${source}\n${source}: [ ${source} ]\nb: 1\n`;
    expect(editYaml({ path: "f", text }, (value) => ({ ...value, b: 2 }))).toBe(text.replace("b: 1", "b: 2"));
  });

  test("removes and updates the right case among ids that are equal as numbers", () => {
    const ids = ["007", "7", LONG_ID, "1234567890123456788", "1.10", "1.1"];
    const entries = ids.map((id) => `  - { id: ${id}, prompt: For ${id}, ${CHECKS} }\n`);
    const read = readerOf({ [PATH]: HEADER + entries.join("") });
    expect(removeAssistantCases(read, "help", ["007", LONG_ID, "1.10"]).after).toBe(
      HEADER + entries[1] + entries[3] + entries[5],
    );
    const { after } = putAssistantCases(read, "help", [{ value: { id: LONG_ID, prompt: "New" }, place: "row" }]);
    expect(after).toBe(read(PATH).text.replace(`For ${LONG_ID}`, "New"));
  });

  test("keeps the spelling of a value that it copies out of a removed anchor", () => {
    const entry = `{ url: ${A}, expected_count: 007, ticket: ${LONG_ID} }`;
    const files = {
      ...ARTICLE_FILES,
      [INDEX]: `subagents:\n  cmdline:\n    - &a ${entry}\n  hunt_queries:\n    - *a\n`,
    };
    const edited = applied(files, removeArticles(readerOf(files), "cmdline", [A]));
    expect(edited[INDEX]).toMatch(new RegExp(`expected_count: 007\\s+ticket: ${LONG_ID}\\n`));
  });
});

describe("an import", () => {
  test.each([
    ["jsonl", `{"id":"a"}\n{"id":"b","input":{"order":${LONG_ID}}}`, "f:2: input.order"],
    ["jsonl", `[{"id":"a",\n"checks":[\n{"arguments":{"id":${LONG_ID}}}]}]`, "f:3: checks.0.arguments.id"],
    ["csv", `id,input\na,"{""order"": ${LONG_ID}}"`, "f:2: input.order"],
    ["csv", `id,input\na,${LONG_ID}`, "f:2: input"],
    ["csv", `url,expected_items\nu,[${LONG_ID}]`, "f:2: expected_items.0"],
  ])("of %s refuses a long number: %j", (format, text, location) => {
    expect(() => parseValues(text, format)).toThrow(`${location}: ${LONG_ID} would be read as`);
  });

  test("keeps the digits of a numeric id, and of a number in text", () => {
    const text = `{"id":${LONG_ID},"unused":1e400}\n{"Case ID":1.10,"input":"a: ${LONG_ID}"}`;
    expect(parseValues(text, "jsonl")).toEqual([{ id: LONG_ID }, { id: "1.10", input: `a: ${LONG_ID}` }]);
    expect(parseValues('{"id":17.0}', "jsonl")).toEqual([{ id: "17" }]);
    expect(parseValues(`url,expected_items\nu,${LONG_ID}`, "csv")).toEqual([{ url: "u", expected_items: [LONG_ID] }]);
  });
});

test("an article edit keeps a long number in a field of the team's own", () => {
  const files = { ...ARTICLE_FILES, [ARTICLES]: `[{"url": "${A}", "content": "x", "post_id": ${LONG_ID}}]` };
  const records = new Map([["cmdline", [{ value: { url: A, title: "New" }, place: "row" }]]]);
  expect(applied(files, putArticles(readerOf(files), records))[ARTICLES]).toContain(`"post_id": ${LONG_ID},`);
});

test("a long number among the labels is refused with its line and value", async () => {
  const labels = `[{"url": "${A}",\n"expected_items": [\n${LONG_ID}]}]`;
  await expect(loadConfig(folderWith({ ...ARTICLE_FILES, [LABELS]: labels }))).rejects.toThrow(
    `ground_truth.json:3: expected_items.0: ${LONG_ID} would be read as`,
  );
});

test("a JSON prompt keeps the digits in its json_example", async () => {
  const directory = folderWith({ "p.json": `{"system": "s", "json_example": {"id": ${LONG_ID}}}` });
  expect((await readPromptFile(join(directory, "p.json"))).json_example).toBe(`{"id":${LONG_ID}}`);
});
