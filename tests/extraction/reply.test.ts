import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseExtractionReply } from "../../shared/extraction/reply.ts";
import { shipped } from "./extractors.ts";

const cmdline = shipped("cmdline");
const parse = (text, example?) => parseExtractionReply(text, cmdline, example);
const ANSWER = '{"cmdline_items": [{"value": "net view"}], "count": 7}';
const DRAFT = '{"cmdline_items": [{"value": "draft"}]}';
const FENCE = "```";

describe("reads the answer", () => {
  test.each([
    ["alone", ANSWER],
    ["in a fence", `Here:\r\n${FENCE}json\r\n${ANSWER}\r\n${FENCE}\r\nDone [1].`],
    ["in a sentence", `I found {one} "command: ${ANSWER} as asked.`],
    ["after reasoning", `<think>${DRAFT} or {"a": ["</think>${ANSWER}`],
    ["after a lone closing tag", `Try\n${DRAFT}\n</think>\nSo ${ANSWER} it is`],
    ["after a broken draft and a lone closing tag", `Try {"cmdline_items": ["a</think>${ANSWER}`],
    ["before reasoning", `${ANSWER}\n<think>\n${DRAFT}\n</think>`],
    ["after a draft", `${DRAFT}\nFinal answer: ${ANSWER}`],
    ["after a sketch of the format", `The shape is {"cmdline_items": [...]}.\n${ANSWER}`],
    ["before a remark", `${ANSWER}\nWith none, I would give {"cmdline_items": []} instead.`],
    ["before a fenced remark", `${ANSWER}\nIf there were none, it would be:\n${FENCE}json\n{"items": []}\n${FENCE}`],
    ["before what it left out", '[{"value": "net view"}]\n{"excluded": ["dir", "cls"]}'],
    ["before a placeholder example", `${ANSWER}\n{"cmdline_items": [{"value": "<the command>"}]}`],
    ["under the contract's key", '{"commands": [{"value": "net view"}]}'],
    ["under a key of the model's choosing", '{"found": [{"value": "net view"}], "count": 1}'],
    ["beside other lists", '{"notes": ["x"], "items": [], "commands": [{"value": "net view"}], "error": null}'],
    ["in a wrapper", `{"result": ${ANSWER}}`],
    ["as a bare list", 'The commands: [{"value": "net view"}]'],
  ])("%s", (_, reply) => {
    expect(parse(reply)).toEqual({ items: [{ value: "net view" }] });
  });

  test.each(["[]", '{"cmdline_items": [], "count": 3}', `None.\n${FENCE}\n[]\n${FENCE}`, "Result: []"])(
    "%j is a real zero",
    (reply) => {
      expect(parse(reply)).toEqual({ items: [] });
    },
  );

  test("tags and fences inside a string are data", () => {
    const items = [`echo </think> ${FENCE} <think>`];
    expect(parse(JSON.stringify({ items }))).toEqual({ items });
  });

  test("an article's own placeholder is an item", () => {
    const items = [{ value: "<random>", source_evidence: "It creates <random>." }];
    expect(parse(JSON.stringify({ items }))).toEqual({ items });
  });

  test("the prompt's example is not the answer", () => {
    const example = '{"cmdline_items": [{"value": "dir /s", "source_evidence": "They ran dir /s."}]}';
    expect(parse(`${ANSWER}\n${example}`, example)).toEqual({ items: [{ value: "net view" }] });
    expect(parse(example, example).failure.reason).toBe("unparseable");
    expect(parse(DRAFT, DRAFT)).toEqual({ items: [{ value: "draft" }] });
  });
});

test.each([
  [" \n", "empty", /empty/],
  [`<think>${DRAFT}</think>`, "empty", /reasoning/],
  [`<think>${DRAFT}`, "empty", /reasoning/],
  [`${DRAFT}</think>I cannot say.`, "unparseable", /No JSON/],
  ["It returns string[]", "unparseable", /no "cmdline_items" list/],
  ["See the report [1]", "unparseable", /no "cmdline_items" list/],
  ['{"error": {"message": "overloaded", "details": []}}', "unparseable", /overloaded/],
  ['{"cmdline_items": [], "count": 0, "error": "timeout"}', "unparseable", /timeout/],
  ['[{"error": "quota"}]', "unparseable", /quota/],
  ['{"registry_artifacts": [], "count": 0}', "unparseable", /no "cmdline_items" list/],
  ['{"excluded": ["dir"], "count": 0}', "unparseable", /no "cmdline_items" list/],
  ['{"errors": []}', "unparseable", /no "cmdline_items" list/],
  ['{"cmdline_items": null, "count": 0}', "unparseable", /no "cmdline_items" list/],
  ['{"value": "net view", "tags": []}', "unparseable", /no "cmdline_items" list/],
  ['{"cmdline_items": [{"value": "a", "items": []}, {"val', "unparseable", /stops/],
  [`${DRAFT}\nCorrected: {"cmdline_items": [{"value": "a"},`, "unparseable", /stops/],
  ["{'status': 'failed', 'items':\n[]\n}", "unparseable", /not valid/],
  ['{"cmdline_items": [{"value": "a"}]]},\n["b"]', "unparseable", /not valid/],
  [`{"items": ${"[".repeat(100_000)}${"]".repeat(100_000)}}`, "unparseable", /nested/],
  ["{a:} ".repeat(10_002), "unparseable", /pieces/],
  ["x".repeat(4_000_001), "unparseable", /characters/],
])("failure %#", (reply, reason, message) => {
  expect(parse(reply)).toEqual({ failure: { reason, message: expect.stringMatching(message) } });
});

describe("backslashes", () => {
  test.each([
    String.raw`C:\Users\nina\temp\bin\run.exe`,
    String.raw`C:\temp\new\file.txt`,
    String.raw`C:\new\tool.exe`,
    String.raw`C:\Program Files\nodejs\node.exe`,
    String.raw`C:\users\public`,
    String.raw`HKLM\test\Run`,
    String.raw`net use \\host\tools\Admin`,
    "C:\\Windows\\Temp\\",
  ])("keeps %s as written", (path) => {
    expect(parse(`{"items": [{"value": "${path}", "n": 1}]}`)).toEqual({ items: [{ value: path, n: 1 }] });
  });

  test.each([
    [String.raw`first\nrun C:\Tools\a.exe\nwhoami`, "first\nrun C:\\Tools\\a.exe\nwhoami"],
    [String.raw`C:\\Windows\System32\nnext`, "C:\\Windows\\System32\nnext"],
    [String.raw`copy a C:\nnet use`, "copy a C:\nnet use"],
    [String.raw`dir \"C:\Data\" /s`, 'dir "C:\\Data" /s'],
  ])("keeps the real escapes of %s", (written, meant) => {
    expect(parse(`{"items": ["${written}"]}`)).toEqual({ items: [meant] });
  });
});

describe("properties", () => {
  const pieces = ["{", "}", "[", "]", '"', "\\", "\n", ",", ":", " ", "</think>", "<think>", FENCE, '"items"', "a1"];
  const awkward = fc.string({ unit: fc.constantFrom(...pieces) });
  const item = fc.record({ value: awkward.map((text) => `x ${text}`), extra: fc.jsonValue({ maxDepth: 2 }) });
  const answer = fc
    .tuple(fc.array(item, { maxLength: 5 }), fc.constantFrom(0, 2))
    .map(([items, indent]) => JSON.stringify({ cmdline_items: items }, null, indent));

  test("any answer is read back, however it is wrapped", async () => {
    const wrap = fc.constantFrom(
      (json) => json,
      (json) => `Sure.\n${FENCE}json\n${json}\n${FENCE}\nThat is all.`,
      (json, noise) => `<think>${noise.replaceAll("</think>", "")}</think>${json}`,
      (json) => `${DRAFT}\n</think>\n${json}`,
    );
    await fc.assert(
      fc.property(answer, wrap, awkward, (json, wrapped, noise) => {
        expect(parse(wrapped(json, noise))).toEqual({ items: JSON.parse(json).cmdline_items });
      }),
    );
  });

  test("an answer that is cut off anywhere fails", async () => {
    await fc.assert(
      fc.property(answer, fc.nat(), (json, cut) => {
        expect(parse(json.slice(0, cut % json.length))).toHaveProperty("failure");
      }),
      { numRuns: 2000 },
    );
  });

  test("any text gives items or a model failure", async () => {
    await fc.assert(
      fc.property(awkward, (text) => {
        const { items, failure } = parse(text);
        expect(Array.isArray(items) || ["empty", "unparseable"].includes(failure.reason)).toBe(true);
      }),
    );
  });
});
