import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { putArticles, removeArticles } from "../../shared/config-files/edit-articles.ts";
import { putAssistantCases, removeAssistantCases } from "../../shared/config-files/edit-assistant.ts";
import { PACKAGE_CONFIG } from "../../shared/config-files/folder.ts";
import { folderReader, writeChanges } from "../../shared/config-files/write.ts";
import { editYaml } from "../../shared/config-files/yaml-edit.ts";
import {
  A,
  ARTICLE_FILES,
  ARTICLES,
  applied,
  B,
  filesOf,
  folderWith,
  HELP_DATASET,
  INDEX,
  json,
  LABELS,
  readerOf,
} from "./folders.ts";

const C = "https://example.org/c";
const records = (value) => new Map([["cmdline", [{ value, place: "row" }]]]);
const put = (files, value) => applied(files, putArticles(readerOf(files), records(value)));
const remove = (files, url) => applied(files, removeArticles(readerOf(files), "cmdline", [url]));
const mapTexts = (change) =>
  Object.fromEntries(Object.entries(ARTICLE_FILES).map(([path, text]) => [path, change(text)]));

describe("an article edit", () => {
  test.each([
    ["plain", ARTICLE_FILES],
    ["CRLF", mapTexts((text) => text.replaceAll("\n", "\r\n"))],
    ["escaped", mapTexts((text) => text.replace("é", "\\u00e9"))],
    ["unindented", { ...ARTICLE_FILES, [INDEX]: ARTICLE_FILES[INDEX].replace(/^ {4}/gm, "  ") }],
  ])("is undone byte for byte in %s files", (_, files) => {
    const added = put(files, { url: C, content: "New", expected_items: ["a", "b"] });
    expect(parse(added[INDEX]).subagents.cmdline[2]).toEqual({ url: C, expected_count: 2 });
    expect(JSON.parse(added[ARTICLES])[2]).toEqual({ url: C, title: "", content: "New" });
    expect(JSON.parse(added[LABELS])[2]).toEqual({ url: C, expected_items: ["a", "b"] });
    expect(remove(added, C)).toEqual(files);
  });

  test("changes a count alone, and any copy of it", () => {
    const edit = { url: A, expected_count: 4 };
    expect(put(ARTICLE_FILES, edit)).toEqual(mapTexts((text) => text.replace("1 # checked", "4 # checked")));
    const copied = { ...ARTICLE_FILES, [ARTICLES]: json([{ url: A, content: "x", expected_count: 1 }]) };
    expect(JSON.parse(put(copied, edit)[ARTICLES])[0].expected_count).toBe(4);
  });

  test("keeps the comment above a removed entry", () => {
    const one = remove(ARTICLE_FILES, A);
    expect(one[INDEX]).toContain(`# First\n    - url: "${B}"`);
    const none = remove(one, B);
    expect(none[INDEX]).toContain("# First");
    expect(parse(none[INDEX])).toEqual({ subagents: { cmdline: [] } });
  });

  test.each([
    `subagents:\n  cmdline: &both\n    - { url: ${A}, expected_count: 1 }\n  hunt_queries: *both\n`,
    `subagents:\n  cmdline:\n    - &a { url: ${A}, expected_count: 1 }\n  hunt_queries:\n    - <<: *a\n`,
    `subagents:\n  hunt_queries:\n    - &a { url: ${A}, expected_count: 1 }\n  cmdline:\n    - *a\n`,
  ])("does not reach another dataset through an anchor", (yaml) => {
    const files = { ...ARTICLE_FILES, [INDEX]: yaml };
    const listed = (edited) => parse(edited[INDEX], { merge: true }).subagents;
    const hunt_queries = [{ url: A, expected_count: 1 }];
    expect(listed(remove(files, A))).toEqual({ cmdline: [], hunt_queries });
    const recounted = put(files, { url: A, expected_count: 2 });
    expect(listed(recounted)).toEqual({ cmdline: [{ url: A, expected_count: 2 }], hunt_queries });
  });

  test("does not take an empty list of items for a count of 0 where the count is higher", () => {
    expect(() => put(ARTICLE_FILES, { url: A, expected_items: [] })).toThrow("row: expected_items is empty");
    expect(put(ARTICLE_FILES, { url: B, expected_items: [] })).toEqual(ARTICLE_FILES);
  });

  test("refuses a new article with no count or no text, and an unknown URL", () => {
    expect(() => put(ARTICLE_FILES, { url: C, content: "x" })).toThrow("has no count");
    expect(() => put(ARTICLE_FILES, { url: C, expected_count: 0 })).toThrow("has no content");
    expect(() => remove(ARTICLE_FILES, C)).toThrow("has no article");
  });
});

test("an assistant case is added and removed without touching the others", () => {
  const files = { "datasets/help.yaml": HELP_DATASET };
  const row = { id: "new", prompt: "Two\nlines", checks: [{ name: "a", answer_contains: "b" }] };
  const { after } = putAssistantCases(readerOf(files), "help", [{ value: row, place: "row" }]);
  expect(parse(after).cases[1]).toEqual(row);
  expect(removeAssistantCases(readerOf({ "datasets/help.yaml": after }), "help", ["new"]).after).toBe(HELP_DATASET);
  const unscored = [{ value: { id: "x", prompt: "y" }, place: "row" }];
  expect(() => putAssistantCases(readerOf(files), "help", unscored)).toThrow("row: nothing would score");
});

test("YAML edited to any value reads back as that value", async () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab \n\r\t#:-'\"|&*0é") });
  const key = fc.constantFrom("id", "a", "b");
  const value = fc.dictionary(key, fc.oneof(text, fc.nat(), fc.array(fc.oneof(text, fc.dictionary(key, text)))));
  await fc.assert(
    fc.property(value, (after) => {
      const before = stringify({ a: [{ id: "a", b: "x" }, "y"], b: "z" });
      expect(parse(editYaml({ path: "x.yaml", text: before }, () => after))).toEqual(after);
    }),
    { numRuns: 2000 },
  );
});

describe("writing changes nothing", () => {
  const add = (folder) => putArticles(folderReader(folder), records({ url: C, content: "x", expected_items: ["y"] }));

  test("when a later file changed meanwhile", () => {
    const folder = folderWith(ARTICLE_FILES);
    const changes = add(folder);
    writeFileSync(join(folder, LABELS), "[]");
    expect(() => writeChanges(folder, changes)).toThrow("changed during this edit");
    expect(filesOf(folder)).toEqual({ ...ARTICLE_FILES, [LABELS]: "[]" });
  });

  test("when a file cannot be written", () => {
    const files = { [INDEX]: "subagents: {}\n", eval_articles_data: "a file where a folder belongs" };
    const folder = folderWith(files);
    expect(() => writeChanges(folder, add(folder))).toThrow("nothing was changed");
    expect(filesOf(folder)).toEqual(files);
  });

  test("when a link leads into the package", () => {
    const folder = folderWith();
    symlinkSync(join(PACKAGE_CONFIG, "schemas"), join(folder, "linked"));
    // A stale `before` stops the write even if this guard were broken.
    const change = { path: "linked/absent.json", before: "stale", after: "{}" };
    expect(() => writeChanges(folder, [change])).toThrow("package's own config");
  });
});
