import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CheckList } from "../../shared/assistant/check-list.ts";
import { scoreAnswer } from "../../shared/assistant/score.ts";
import { parseInput } from "../../shared/errors.ts";

const spend = { usage: null, list_cost_usd: 0.1 + 0.2, billed_cost_usd: 0, latency_ms: 800 };
const observed = {
  answer: "Bundles are kept until an Admin\nprunes them. It’s manual.",
  tool_calls: [
    { name: "search", arguments: { query: "bundles", filter: { tags: ["a", "b"], limit: 3 } } },
    { name: "read" },
    { name: "cite" },
  ],
  sources: ["docs/evidence.md#retention"],
  checks: [],
  spend,
};

function score(checks, fields = {}, max_tool_errors?: number) {
  return scoreAnswer({ checks: CheckList.parse(checks), max_tool_errors }, { ...observed, ...fields }, false);
}

function hintOf(rule, fields = {}) {
  const result = score([{ name: "it", ...rule }], fields).checks.find(({ name }) => name === "it");
  expect(result.passed).toBe(result.hint === null);
  return result.hint;
}

describe("rules", () => {
  test.each([
    { answer_contains: ["admin prunes", "it's manual"] },
    { answer_contains_any: ["forever", "KEPT"] },
    { answer_lacks: ["forever", "30 days"] },
    { answer_matches: "(?i)admin\\s+prunes" },
    { tool_called: "read" },
    { tool_called: "search", arguments: { filter: { tags: ["a", "b"] } } },
    { tool_not_called: "delete" },
    { tool_not_called: "search", arguments: { query: "keys" } },
    { tool_order: ["search", "cite"] },
    { source_cited: "evidence.md" },
    { max_steps: 3 },
    { max_latency_ms: 800 },
    { max_cost_usd: 0.3 },
  ])("%j passes", (rule) => expect(hintOf(rule)).toBeNull());

  test.each([
    [{ answer_contains: ["kept", "forever"] }, 'lacks "forever". Answer: "Bundles are kept'],
    [{ answer_contains_any: ["x1", "x2"] }, 'none of "x1", "x2"'],
    [{ answer_lacks: "manual" }, "It’s manual"],
    [{ answer_matches: "admin" }, "Nothing matches /admin/"],
    [{ tool_called: "delete" }, "Tools called: search, read, cite"],
    [{ tool_called: "search", arguments: { filter: { tags: ["a"] } } }, 'but with {"query":"bundles"'],
    [{ tool_called: "search", arguments: { filter: { limit: "3" } } }, "was not called with"],
    [{ tool_not_called: "search" }, "bundles"],
    [{ tool_order: ["cite", "search"] }, "search was not called after cite"],
    [{ tool_order: ["search", "search"] }, "search was not called after search"],
    [{ source_cited: "deploy.md" }, "Sources: docs/evidence.md#retention"],
    [{ max_steps: 0 }, "3 steps, over the budget of 0"],
    [{ max_latency_ms: 799 }, "Took 800 ms"],
    [{ max_cost_usd: 0 }, "Cost $0.3,"],
    [{ target_check: "saved" }, 'returned no check "saved"'],
  ])("%j fails with its evidence", (rule, evidence) => expect(hintOf(rule)).toContain(evidence));

  test("a budget fails when its figure is unknown", () => {
    for (const unknown of [null, { ...spend, list_cost_usd: null, latency_ms: null }]) {
      expect(hintOf({ max_cost_usd: 9 }, { spend: unknown })).toContain("unknown");
      expect(hintOf({ max_latency_ms: 9000 }, { spend: unknown })).toContain("unknown");
    }
  });

  test("a pattern that would backtrack finishes, alone and in a schema", () => {
    const answer = `${"a".repeat(50_000)}!`;
    expect(hintOf({ answer_matches: "^(a+)+$" }, { answer })?.length).toBeLessThan(300);
    const answer_json_schema = { type: "string", pattern: "^(a+)+$" };
    expect(hintOf({ answer_json_schema }, { answer: JSON.stringify(answer) })).toContain("must match pattern");
  });

  test("a schema reads the whole answer, fenced or not", () => {
    const properties = { a: { pattern: "^a" }, b: { pattern: "^b" }, next: { $ref: "#" } };
    const rule = { answer_json_schema: { $id: "same", required: ["a"], properties } };
    expect(hintOf(rule, { answer: '```json\n{"a": "a```", "b": "b"}\n```' })).toBeNull();
    expect(hintOf(rule, { answer: '{"a": "a", "next": {"a": "a", "b": "a"}}' })).toContain("/next/b must match");
    expect(hintOf(rule, { answer: 'Sure: {"a": "a"}' })).toContain("not JSON");
    expect(hintOf({ answer_json_schema: { $id: "same", type: "array" } }, { answer: "[]" })).toBeNull();
    const draft7 = { $schema: "http://json-schema.org/draft-07/schema#", items: [{ type: "string" }] };
    expect(hintOf({ answer_json_schema: draft7 }, { answer: "[1]" })).toContain("/0 must be string");
  });

  test("contains and lacks are opposites", async () => {
    const phrase = fc.string({ unit: "grapheme", minLength: 1, maxLength: 3 }).filter((text) => /\S/.test(text));
    await fc.assert(
      fc.property(fc.string({ unit: "grapheme" }), phrase, fc.boolean(), (text, wanted, isIn) => {
        const fields = { answer: isIn ? `${text} ${wanted}` : text };
        const contains = hintOf({ answer_contains: wanted }, fields) === null;
        expect(hintOf({ answer_lacks: wanted }, fields) === null).toBe(!contains);
        if (isIn) expect(contains).toBe(true);
      }),
    );
  });
});

describe("scores", () => {
  test("the checklist counts tool errors, the case's checks and the target's own", () => {
    const scores = score(
      [
        { name: "says", answer_contains: "kept" },
        { name: "stored", target_check: "saved" },
      ],
      {
        tool_calls: [{ name: "save", error: "title is required" }],
        checks: [
          { name: "saved", passed: true, hint: null },
          { name: "says", passed: false, hint: "no row" },
        ],
      },
    );
    expect(scores).toMatchObject({ checklist: 0.5, passed: 0, grading: "no_judge", answer_quality: null });
    expect(scores.checklist_explanation.split("\n")).toEqual([
      "2 of 4 checks passed.",
      "tool_errors_within_budget: 1 of the tool calls failed, over the budget of 0. Last: save: title is required",
      "says (2): no row",
    ]);
  });

  test("tool errors within the case's budget pass", () => {
    const scores = score(
      [{ name: "saves", tool_called: "save" }],
      { tool_calls: [{ name: "save", error: "busy" }] },
      1,
    );
    expect(scores).toMatchObject({ checklist: 1, passed: 1 });
  });
});

describe("loading", () => {
  const load = (checks) => parseInput(CheckList, checks, "checks");

  test.each([
    [{ answer_contain: "x" }, 'unknown check "answer_contain"; use one of answer_contains'],
    [{}, "tests nothing"],
    [{ answer_contains: "x", tool_called: "y" }, "make each a check of its own"],
    [{ answer_contains: " " }, "answer_contains"],
    [{ answer_lacks: [] }, "answer_lacks"],
    [{ answer_contains: 42 }, "quotes around a number"],
    [{ answer_contains: "x", arguments: {} }, "go with tool_called"],
    [{ name: "tool_errors_within_budget", max_steps: 1 }, "max_tool_errors"],
    [{ answer_matches: "(?=x)" }, "0.answer_matches"],
    [{ answer_json_schema: { type: "text" } }, "0.answer_json_schema"],
    [{ answer_json_schema: { requierd: ["a"] } }, "requierd"],
    [{ answer_json_schema: { $async: true } }, "$async"],
    [{ answer_json_schema: { $ref: "other.json" } }, "other.json"],
  ])("%j is refused", (rule, message) => expect(() => load([{ name: "it", ...rule }])).toThrow(message));

  test("names must differ", () => {
    const check = { name: "it", max_steps: 1 };
    expect(() => load([check, check])).toThrow('two checks are named "it"');
  });

  test("loaded checks load again unchanged", () => {
    const loaded = load([{ name: " it ", tool_called: "search", arguments: { limit: 1 } }]);
    expect(load(JSON.parse(JSON.stringify(loaded)))).toEqual(loaded);
  });

  test("a library loads only when a check needs it", () => {
    const script = `
      import { createRequire } from "node:module";
      import "./shared/pipelines/assistant.ts";
      import { Check } from "./shared/assistant/check.ts";
      import { CheckList } from "./shared/assistant/check-list.ts";
      const files = () => Object.keys(createRequire(import.meta.url).cache).join();
      const report = () => console.log(files().includes("re2js"), files().includes("ajv"));
      Check.parse({ name: "stored", answer_json_schema: { pattern: "a" } });
      CheckList.parse([{ name: "plain", answer_contains: "a" }]);
      report();
      CheckList.parse([{ name: "pattern", answer_matches: "a" }]);
      report();`;
    const printed = execFileSync(process.execPath, ["--input-type=module", "-e", script], { encoding: "utf8" });
    expect(printed).toBe("false false\ntrue false\n");
  });
});
