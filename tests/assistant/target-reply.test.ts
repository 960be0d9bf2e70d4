import * as fc from "fast-check";
import { expect, test } from "vitest";
import { AssistantOutput } from "../../shared/assistant/output.ts";
import { readTargetReply } from "../../shared/assistant/target-reply.ts";
import { spendOf, usageOf } from "../../shared/assistant/target-spend.ts";
import { toOutput } from "../../shared/assistant/to-output.ts";

const read = (reply) => readTargetReply(JSON.stringify(reply));

test.each([
  [{}, "answer"],
  [{ answer: 7 }, "answer"],
  [{ skipped: true }, "skipped"],
  [{ answer: "a", tool_calls: [{ arguments: {} }] }, "tool_calls.0.name"],
  [{ answer: "a", checks: [{ name: "saved", passed: "false" }] }, "checks.0.passed"],
  [{ answer: "a", sources: [3] }, "sources.0"],
  [{ answer: "a", usage: { input_tokens: -1 } }, "usage.input_tokens"],
  [{ answer: "a", spans: [{ name: "chat", start_time: 1.8e18 }] }, "spans.0.start_time"],
])("%j breaks the protocol at %s", (reply, field) => {
  expect(read(reply).failure).toEqual({ reason: "unparseable", message: expect.stringContaining(`${field}: `) });
});

test("a page, or JSON nested past the limit, is no reply", () => {
  expect(readTargetReply("<html>Sign in</html>").failure.message).toContain("not JSON");
  expect(readTargetReply(`${"[".repeat(100_000)}${"]".repeat(100_000)}`).failure.message).toContain("nested");
});

test("null stands for an absent field, and arguments may be JSON text", () => {
  const tool_calls = [{ name: "search", arguments: '{"q": 1}', result: "long", error: null }];
  const reply = read({ answer: "a", skipped: null, sources: null, spans: null, usage: null, tool_calls });
  expect(toOutput(reply, false)).toEqual({
    output: { answer: "a", tool_calls: [{ name: "search", arguments: { q: 1 } }], sources: [], checks: [] },
  });
});

test("tool calls that are reported only as spans still count, in order of start", () => {
  const spans = [
    { name: "execute_tool save", start_time: 20, error: { code: 400 } },
    { name: "db", start_time: 10, attributes: { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "find" } },
    { name: "chat small" },
  ];
  expect(read({ answer: "a", spans }).tool_calls).toMatchObject([
    { name: "find" },
    { name: "save", error: '{"code":400}' },
  ]);
});

test("an empty or enormous answer is a failure, unless the target acted instead of speaking", () => {
  expect(toOutput(read({ answer: " " }), false).failure.reason).toBe("empty");
  expect(toOutput(read({ answer: "a".repeat(1_000_001) }), false).failure.reason).toBe("too_long");
  expect(toOutput(read({ answer: "", tool_calls: [{ name: "save" }] }), false).output.answer).toBe("");
});

test("the judge's evidence is bounded, and a long result does not crowd out a short one", () => {
  const tool_calls = [{ name: "dump", result: "x".repeat(900_000) }];
  const { evidence } = toOutput(read({ answer: "a", tool_calls, sources: [{ url: "u", text: "short" }] }), true).output;
  expect(evidence.map(({ from, text }) => [from, text.length])).toEqual([
    ["dump", 47_995],
    ["u", 5],
  ]);
});

test("any JSON in any field gives a failure or output that can be stored", async () => {
  const entries = fc.array(fc.record({ name: fc.constant("n"), arguments: fc.jsonValue(), error: fc.jsonValue() }));
  const field = fc.oneof(fc.jsonValue(), entries);
  const replies = fc.record(
    { answer: fc.string(), tool_calls: field, sources: field, spans: field },
    { requiredKeys: ["answer"] },
  );
  await fc.assert(
    fc.property(replies, (value) => {
      const reply = read(value);
      const outcome = "failure" in reply ? reply : toOutput(reply, true);
      return "failure" in outcome || AssistantOutput.safeParse(JSON.parse(JSON.stringify(outcome.output))).success;
    }),
  );
});

const rates = { input: 1, output: 2 };
const models = {
  providers: { one: {}, two: {}, mine: { local: true } },
  facts: {},
  prices: {
    "one/small": rates,
    "one/both": rates,
    "two/both": { input: 5, output: 5 },
    "one/tiered": { ...rates, long_input: { above_tokens: 200_000, input: 9, output: 9 } },
  },
};
const tokens = { input_tokens: 1_000_000, output_tokens: 500_000 };

test.each([
  [{ ...tokens, model: "small" }, 2],
  [{ ...tokens, model: "one/small-2026-01-01" }, 2],
  [{ prompt_tokens: 1_000_000, completion_tokens: 0, model: "small" }, 1],
  [{ ...tokens, model: "both", provider: "two" }, 7.5],
  [{ ...tokens, model: "small", cost_usd: 0 }, 0],
  [{ ...tokens, model: "anything", provider: "mine" }, 0],
  [{ ...tokens, model: "both" }, null],
  [{ ...tokens, model: "unheard-of" }, null],
  [{ ...tokens, model: "tiered" }, null],
  [{ input_tokens: 5, model: "small" }, null],
  [tokens, null],
])("usage %j costs %s", (usage, cost) => expect(spendOf(usage, models).list_cost_usd).toBe(cost));

test.each([
  ["ours", { input_tokens: 1000, output_tokens: 5, cache_read_tokens: 900 }],
  ["Chat Completions", { prompt_tokens: 1000, completion_tokens: 5, prompt_tokens_details: { cached_tokens: 900 } }],
  ["Responses", { input_tokens: 1000, output_tokens: 5, input_tokens_details: { cached_tokens: 900 } }],
  ["Anthropic", { input_tokens: 100, output_tokens: 5, cache_read_input_tokens: 900 }],
  ["a gateway to Anthropic", { prompt_tokens: 1000, completion_tokens: 5, cache_read_input_tokens: 900 }],
])("cached tokens are counted once in the usage of %s", (_, usage) => {
  expect(usageOf(read({ answer: "a", usage }).usage)).toMatchObject({ input_tokens: 1000, cache_read_tokens: 900 });
});
