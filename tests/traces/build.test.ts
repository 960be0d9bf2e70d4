import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { scoreAnswer } from "../../shared/assistant/score.ts";
import { readTargetReply } from "../../shared/assistant/target-reply.ts";
import { toOutput } from "../../shared/assistant/to-output.ts";
import { resolveHttpTarget } from "../../shared/providers/endpoint.ts";
import { toExchange } from "../../shared/providers/outcome.ts";
import { unstartedExecution } from "../../shared/runs/execution.ts";
import { buildTrace } from "../../shared/traces/build.ts";
import { Trace } from "../../shared/traces/trace.ts";

const START = Date.UTC(2027, 0, 1);
const [TRACE_ID, SPAN_ID] = ["a".repeat(32), "b".repeat(16)];
const run = { id: 1, dataset: "help", experiment: null, config_version: 1, created_at: new Date(START).toISOString() };
const endpoint = resolveHttpTarget({ type: "http", url: "http://127.0.0.1/ask", timeout_seconds: 1 }, {});

function traceOf(reply, checks = [], delivery = "live") {
  const body = JSON.stringify({ answer: "I do not know.", ...reply });
  const request = { url: "", headers: { traceparent: `00-${TRACE_ID}-${SPAN_ID}-01` }, body: '{"prompt": "How?"}' };
  const response = { status: 200, headers: {}, body };
  const exchange = toExchange(endpoint, request, { response }, { startedAt: START, durationMs: 1000 });
  const { output } = toOutput(readTargetReply(body), false);
  const scores = scoreAnswer({ checks, max_tool_errors: 0 }, { ...output, spend: null }, false);
  const execution = { ...unstartedExecution(run, 7, { case_id: "how", replicate: 1 }), scores };
  const attempts = [{ attempt: 1, role: "target", exchange, price: null, delivery }];
  return Trace.parse(buildTrace({ run, execution, attempts, checks }));
}

const signaturesOf = (...args) =>
  Object.fromEntries(traceOf(...args).signatures.map(({ kind, message }) => [kind, message]));
const chat = (start, duration_ms, tokens) => ({
  name: `chat m${start}`,
  start_time: START + start,
  duration_ms,
  attributes: { "gen_ai.usage.input_tokens": tokens },
});

describe("spans", () => {
  test("a target's spans and tool calls merge under the call that was sent", () => {
    const trace = traceOf({
      spans: [
        { ...chat(120, 50, 9), parent_span_id: "tool" },
        {
          name: "execute_tool search",
          span_id: "tool",
          start_time: new Date(START + 100).toISOString(),
          end_time: START + 400,
        },
      ],
      tool_calls: [
        { name: "search", arguments: { q: "how" }, result: ["a chunk"] },
        { name: "save", error: "full" },
      ],
    });
    expect([trace.trace_id, trace.spans[1].span_id, trace.duration_ms]).toEqual([TRACE_ID, SPAN_ID, 1000]);
    expect(trace.spans.map(({ name, depth, start_ms, duration_ms }) => [name, depth, start_ms, duration_ms])).toEqual([
      ["evaluate help", 0, 0, 1000],
      ["invoke_agent help", 1, 0, 1000],
      ["execute_tool search", 2, 100, 300],
      ["chat m120", 3, 120, 50],
      ["execute_tool save", 2, 400, null],
    ]);
    expect(trace.spans[2].attributes).toMatchObject({
      "gen_ai.tool.name": "search",
      "gen_ai.tool.call.arguments": '{"q":"how"}',
      "gen_ai.tool.call.result": '["a chunk"]',
    });
  });

  test("spans from a clock that is off are moved into the call", () => {
    const { spans } = traceOf({ spans: [chat(-60_000, 10, 1), chat(-59_900, 10, 1)] });
    expect(spans.map(({ start_ms }) => start_ms)).toEqual([0, 0, 0, 100]);
  });

  test("a reused reply does not take over the trace of the call that made it", () => {
    expect(traceOf({}, [], "reused").trace_id).not.toBe(TRACE_ID);
  });

  test("large results are cut to fit one response", () => {
    const tool_calls = Array.from({ length: 300 }, () => ({ name: "dump", result: "x".repeat(40_000) }));
    expect(JSON.stringify(traceOf({ tool_calls })).length).toBeLessThan(2_000_000);
  });

  test("however a target's spans point at each other, each appears once, after its parent", async () => {
    const id = fc.constantFrom("a", "b", "c", "d", null);
    const spans = fc.array(fc.record({ name: fc.constant("step"), span_id: id, parent_span_id: id }));
    await fc.assert(
      fc.property(spans, (returned) => {
        const depths = new Map([[null, -1]]);
        for (const span of traceOf({ spans: returned }).spans) {
          expect(span.depth).toBe(depths.get(span.parent_span_id) + 1);
          depths.set(span.span_id, span.depth);
        }
        expect(depths.size).toBe(returned.length + 3);
      }),
    );
  });
});

describe("signatures", () => {
  const wantsForm = [{ name: "creates", tool_called: "create_form" }];
  const wantsMcp = [{ name: "says", answer_contains: "MCP server" }];

  test("a healthy answer has none, with or without a tool", () => {
    expect(signaturesOf({ tool_calls: [{ name: "create_form" }] }, wantsForm)).toEqual({});
    expect(signaturesOf({}, [{ name: "declines", tool_not_called: "delete" }])).toEqual({});
  });

  test("no tool, or the wrong one", () => {
    expect(signaturesOf({}, wantsForm).no_tool_called).toContain("expected create_form");
    expect(signaturesOf({ tool_calls: [{ name: "list" }] }, wantsForm)).toEqual({
      wrong_tool: "Expected create_form, but it called list.",
    });
  });

  test("a retry loop, with its last error", () => {
    const tool_calls = ["no title", "no fields", "bad type"].map((error) => ({ name: "create_form", error }));
    expect(signaturesOf({ tool_calls }).retry_loop).toBe("create_form failed 3 times in a row. Last error: bad type");
    expect(signaturesOf({ tool_calls: tool_calls.slice(2) })).toEqual({
      tool_error: "create_form failed. Last error: bad type",
    });
    const pages = (numbers) => ({ tool_calls: numbers.map((page) => ({ name: "list", arguments: { page } })) });
    expect(signaturesOf(pages([1, 1, 1])).retry_loop).toContain("same arguments");
    expect(signaturesOf(pages([1, 2, 3]))).toEqual({});
  });

  test("model calls in a row are a loop only when no tool came between", () => {
    const spans = [chat(0, 10, 5), chat(20, 300, 6), chat(400, 10, 900)];
    expect(signaturesOf({ spans })).toEqual({
      retry_loop: "3 chat spans in a row.",
      slowest: "chat m20 took longest: 300 ms.",
      costliest: "chat m400 used the most tokens of 3 model calls: 900.",
    });
    const tool = { name: "execute_tool search", start_time: START + 15, duration_ms: 1 };
    expect(signaturesOf({ spans: [...spans, tool] }).retry_loop).toBeUndefined();
    expect(signaturesOf({ spans, tool_calls: [{ name: "search" }, { name: "read" }] }).retry_loop).toBeUndefined();
  });

  test("retrieval that lacks the topic, told apart from an answer that ignored it", () => {
    const searched = (result) => signaturesOf({ tool_calls: [{ name: "search_docs", result }] }, wantsMcp);
    expect(searched([{ text: "Webhooks" }]).retrieval_gap).toContain('"MCP server"');
    expect(searched([]).retrieval_gap).toContain('"MCP server"');
    expect(searched([{ text: `${"x".repeat(50_000)} the mcp\nserver` }])).toEqual({});
    expect(searched(undefined)).toEqual({});
  });
});
