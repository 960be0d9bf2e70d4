import { expect, test, vi } from "vitest";
import { isTraceExportOn, postToCollector, resolveCollector } from "../../shared/traces/collector.ts";
import { ARTICLE_FILES, folderWith } from "../config-files/folders.ts";
import { startLoopbackTarget } from "../support/loopback-target.ts";
import { testStack } from "../support/stack.ts";

const WAIT = { timeout: 30_000 };

test("an agent's trace is served, and exported under the id that the agent was sent", async () => {
  const tool_calls = [{ name: "search_docs", arguments: { query: "MCP" }, result: ["Webhooks"] }];
  const agent = await startLoopbackTarget(() => ({
    answer: "No idea.",
    tool_calls,
    usage: { input_tokens: 9, output_tokens: 3 },
  }));
  const collector = await startLoopbackTarget(() => ({}));
  const cases = [{ id: "mcp", prompt: "Is there MCP?", checks: [{ name: "says", answer_contains: "/mcp" }] }];
  const stack = await testStack({
    configDir: folderWith({
      "datasets/help.yaml": JSON.stringify({ target: { type: "http", url: agent.url }, cases }),
    }),
    env: {
      OTEL_EXPORTER_OTLP_ENDPOINT: `${collector.url}/otel/`,
      OTEL_EXPORTER_OTLP_HEADERS: "Authorization=Basic%20cGs6c2s=",
    },
  });
  const { results } = await stack.run({});
  const { body: trace } = await stack.call("GET", `/executions/${results[0].execution_id}/trace`);
  expect(trace.spans.map(({ name }) => name)).toEqual([
    "evaluate help",
    "invoke_agent help",
    "execute_tool search_docs",
  ]);
  expect(trace.signatures).toMatchObject([{ kind: "retrieval_gap", span_id: trace.spans[2].span_id }]);
  expect((await stack.call("GET", "/executions/999/trace")).status).toBe(404);

  const { path, headers, body } = await vi.waitUntil(() => collector.calls[0], WAIT);
  expect([path, headers.authorization]).toEqual(["/otel/v1/traces", "Basic cGs6c2s="]);
  const [root, call] = body.resourceSpans[0].scopeSpans[0].spans;
  expect(agent.calls[0].headers.traceparent).toBe(`00-${call.traceId}-${call.spanId}-01`);
  expect(call.parentSpanId).toBe(root.spanId);
  expect(call.startTimeUnixNano).toBe(`${Date.parse(trace.started_at)}000000`);
  expect(call.attributes).toContainEqual({ key: "gen_ai.usage.input_tokens", value: { intValue: "9" } });
});

test("extraction is traced too, and a refused export changes no result and shows no key", async () => {
  const collector = await startLoopbackTarget(({ headers }) => ({ status: 401, body: `Bad key ${headers["x-key"]}` }));
  const stack = await testStack({
    configDir: folderWith(ARTICLE_FILES),
    env: {
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${collector.url}/in`,
      OTEL_EXPORTER_OTLP_TRACES_HEADERS: "x-key=collector-secret",
    },
  });
  const report = await stack.run({});
  const warning = await vi.waitUntil(() => stack.warnings.find((line) => line.includes("Could not export")), WAIT);
  expect(warning).toContain("Bad key [redacted]");
  expect(collector.calls.map(({ path }) => path)).toEqual(["/in"]);
  expect(await stack.report(report.runs)).toEqual(report);

  const { body: trace } = await stack.call("GET", `/executions/${report.results[0].execution_id}/trace`);
  expect(trace.spans[1]).toMatchObject({ name: "chat strict", operation: "chat", role: "target", cost_usd: 0 });
  const [system, user] = JSON.parse(trace.spans[1].attributes["gen_ai.input.messages"]);
  expect([system.role, user.parts[0].content]).toEqual(["system", expect.stringContaining("whoami /all")]);
});

test("a busy collector is tried again, and spans that it drops are reported", async () => {
  const partialSuccess = { rejectedSpans: "2", errorMessage: "too old" };
  const { url } = await startLoopbackTarget(({ nth }) => (nth === 1 ? { status: 503 } : { partialSuccess }));
  await expect(postToCollector(resolveCollector({ OTEL_EXPORTER_OTLP_ENDPOINT: url }), "{}")).rejects.toThrow(
    "refused 2 spans: too old",
  );
});

test("export is off without an endpoint, or when OpenTelemetry is switched off", () => {
  const on = { OTEL_EXPORTER_OTLP_ENDPOINT: "http://127.0.0.1:4318" };
  const environments = [on, {}, { OTEL_EXPORTER_OTLP_ENDPOINT: "" }, { ...on, OTEL_SDK_DISABLED: "true" }];
  expect(environments.map(isTraceExportOn)).toEqual([true, false, false, false]);
});
