import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { SQSClient } from "@aws-sdk/client-sqs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { findAttempt } from "../../shared/store/attempts.ts";
import { ON_OPENAI, reportNumberOf, reportStack, urlOf } from "../support/reports.ts";

async function expectNothingWritten(stack) {
  expect((await stack.call("GET", "/runs")).body.runs).toEqual([]);
  expect(await stack.services.table.query("VERSIONS")).toHaveLength(1);
  expect(await stack.services.table.query("AUDIT")).toMatchObject([{ action: "config.published" }]);
}

describe("a launch that cannot run", () => {
  test("is refused with the field and the fix, and writes nothing", async () => {
    const { stack } = await reportStack(3, { env: { MAX_EVAL_EXECUTIONS_PER_LAUNCH: "5", ANTHROPIC_API_KEY: "" } });
    const refusals = [
      [{ datasets: ["nope"] }, 404, /Unknown dataset "nope"; use one of cmdline/],
      [{ ...ON_OPENAI, replicates: 2 }, 422, /6 executions, and MAX_EVAL_EXECUTIONS_PER_LAUNCH is 5/],
      [{ ...ON_OPENAI, cases: [urlOf(0), urlOf(9)] }, 422, /no fixture for https:\/\/reports.example.org\/9/],
      [{ throttle_seconds: 61 }, 422, /throttle_seconds: give 0 to 60/],
      [{ overrides: { provider: "anthropic" } }, 422, /ANTHROPIC_API_KEY is not set/],
      [{ overrides: { provider: "nope" } }, 422, /Unknown provider "nope"/],
      [{ overrides: { prompts: { RegistryExtract: { system: "x" } } } }, 422, /names no agent of this launch/],
      [{ overrides: { provider: "openai", model: "unheard-of" }, max_cost_usd: 1 }, 422, /price of openai\/unheard-of/],
      [{ overrides: { base_url: "http://127.0.0.1:1" } }, 422, /base_url/],
      [{ dataset_hashes: { cmdline: "other" } }, 409, /config push/],
      [{ batch: true }, 422, /batch API/],
    ];
    for (const [request, status, detail] of refusals) {
      expect(await stack.call("POST", "/runs", request)).toEqual({
        status,
        body: { detail: expect.stringMatching(detail) },
      });
    }
    await expectNothingWritten(stack);
  });

  test("writes nothing when the queue does not answer", async () => {
    const { stack } = await reportStack(1);
    const down = vi.spyOn(SQSClient.prototype, "send").mockRejectedValue(new Error("connection refused"));
    onTestFinished(() => down.mockRestore());
    const refused = await stack.call("POST", "/runs", ON_OPENAI);
    down.mockRestore();
    expect(refused).toEqual({ status: 503, body: { detail: expect.stringMatching(/queue does not answer/) } });
    await expectNothingWritten(stack);
  });
});

test("a plan gives tokens and cost, and writes nothing", async () => {
  const { stack, provider } = await reportStack(3);
  const [plan] = (await stack.call("POST", "/plan", { ...ON_OPENAI, replicates: 2, throttle_seconds: 5 })).body.plans;
  expect(plan).toMatchObject({ config_version: null, total_executions: 6, dispatch_window_seconds: 26, refusal: null });
  expect(plan.estimate.cost_usd).toBeGreaterThan(0);
  await expectNothingWritten(stack);

  await stack.run({ ...ON_OPENAI, replicates: 2 });
  const sent = provider.calls.reduce((total, call) => total + call.inputTokens, 0);
  expect(plan.estimate.input_tokens / sent).toBeCloseTo(1, 1);
});

test("an override makes a version for that run and leaves the active one alone", async () => {
  const { stack, provider, configDir } = await reportStack(1);
  const prompts = { cmdline: { system: "Find {{commands}} for $1." } };
  const versionOf = async (request) => (await stack.run(request)).runs[0].config_version;

  expect(await versionOf({ overrides: { provider: "openai", prompts } })).toBe(2);
  expect(provider.calls[0].messages[0].content).toBe("Find {{commands}} for $1.");
  expect(await versionOf({})).toBe(1);
  expect(await versionOf({ overrides: { provider: "openai", prompts } })).toBe(2);

  await writeFile(join(configDir, "agents.yaml"), "defaults: { provider: builtin, model: broad }\n");
  expect(await versionOf({})).toBe(3);
  expect(await versionOf({ overrides: { model: "strict" } })).toBe(1);
});

test("one idempotency key is one run, however many requests carry it at once", async () => {
  const { stack, provider } = await reportStack(2);
  const click = (request = ON_OPENAI) => stack.call("POST", "/runs", request, { "Idempotency-Key": "click" });
  const replies = [...(await Promise.all([click(), click(), click()])), await click()];
  expect(new Set(replies.map(({ body }) => body.runs[0].id)).size).toBe(1);
  await stack.report(replies[0].body.runs);
  expect(provider.calls).toHaveLength(2);
  expect((await stack.call("GET", "/runs")).body.runs).toHaveLength(1);
  expect((await click({ replicates: 2 })).status).toBe(409);
});

test("a throttle sends execution N with the countdown N x (0.2 + throttle), in hops past SQS's limit", async () => {
  const send = vi.spyOn(SQSClient.prototype, "send");
  onTestFinished(() => send.mockRestore());
  const { stack, provider } = await reportStack(20);
  const [run] = await stack.launch({ ...ON_OPENAI, throttle_seconds: 60 });
  await vi.waitUntil(() => provider.calls.length === 1, 30_000);

  const messages = send.mock.calls
    .flatMap(([{ input }]) => input.Entries ?? [])
    .filter(({ MessageBody }) => MessageBody?.includes('"execute"'))
    .map(({ MessageBody, DelaySeconds }) => ({ ...JSON.parse(MessageBody), DelaySeconds }));
  expect(messages.map(({ due_at }) => due_at - messages[0].due_at)).toEqual(messages.map((_, n) => n * 60_200));
  expect(messages.slice(16).map(({ DelaySeconds }) => DelaySeconds)).toEqual([900, 900, 900, 900]);
  expect(reportNumberOf(provider.calls[0])).toBe(0);

  const cleared = await stack.call("DELETE", "/subagent-eval-clear-pending?subagent=CmdlineExtract");
  expect(cleared.body.deleted_count).toBe(19);
  expect((await stack.report([run])).aggregates[0]).toMatchObject({ completed: 1, failed: 19, completeness: "amber" });
});

test("no throttled call starts before its countdown", async () => {
  const { stack, provider } = await reportStack(4);
  const before = Date.now();
  await stack.run({ ...ON_OPENAI, throttle_seconds: 0.35 });
  for (const call of provider.calls) expect(call.arrivedAt - before).toBeGreaterThanOrEqual(reportNumberOf(call) * 550);
  expect(provider.calls).toHaveLength(4);
});

test.each([
  ["openai", undefined],
  ["anthropic", undefined],
  ["bedrock", undefined],
  ["lmstudio", "local-model"],
])("%s runs end to end, and the stored request is the one it received", async (name, model) => {
  const { stack, provider } = await reportStack(1);
  const { results } = await stack.run({ overrides: { provider: name, model } });
  expect(results).toMatchObject([{ status: "completed", score: 0, f1: 1, cost_usd: expect.any(Number) }]);
  const attempt = await findAttempt(stack.services, results[0].execution_id, 1);
  expect(attempt.exchange.request.body).toBe(provider.calls[0].body);
  expect(JSON.stringify(attempt)).not.toMatch(/loopback-\w+-key/);
});

test("reuse takes a stored reply for the same request and replicate only", async () => {
  const { stack, provider } = await reportStack(2);
  const first = await stack.run(ON_OPENAI);
  const { results } = await stack.run({ ...ON_OPENAI, replicates: 2, reuse: true });
  expect(results.map(({ replicate, reused }) => [replicate, reused])).toEqual([
    [1, true],
    [1, true],
    [2, false],
    [2, false],
  ]);
  expect(results[0]).toMatchObject({ f1: 1, cost_usd: 0, target: { list_cost_usd: first.results[0].cost_usd } });
  expect(provider.calls).toHaveLength(4);
  await stack.run(ON_OPENAI);
  expect(provider.calls).toHaveLength(6);
});
