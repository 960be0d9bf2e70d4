import { expect, test, vi } from "vitest";
import { reportNumberOf, reportStack, rightAnswer } from "../support/reports.ts";

test.each(["openai", "anthropic"])("%s: a batch gives the same scores at half the price", async (name) => {
  const { stack, provider } = await reportStack(6, { batch: ({ polls }) => (polls < 2 ? "running" : "ended") });
  const live = await stack.run({ overrides: { provider: name } });
  const batched = await stack.run({ overrides: { provider: name }, batch: true });

  expect(provider.batches.map(({ rows }) => rows.length)).toEqual([6]);
  expect(provider.calls).toHaveLength(12);
  expect(batched.results.map(({ actual_items }) => actual_items)).toEqual(
    live.results.map(({ actual_items }) => actual_items),
  );
  const { list_cost_usd: listed } = live.aggregates[0].target;
  expect(batched.aggregates[0].target.list_cost_usd).toBeCloseTo(listed, 12);
  expect(batched.aggregates[0].target.billed_cost_usd).toBeCloseTo(listed / 2, 12);
  const reused = await stack.run({ overrides: { provider: name }, reuse: true });
  expect([batched, reused].map(({ results }) => results[0].latency_ms)).toEqual([null, null]);
});

test.each(["openai", "anthropic"])("%s: rows that expire or fail are called live", async (name) => {
  const faults = { 1: { fault: "hang" }, 3: { fault: "server_error" } };
  const reply = (call) => (call.customId && faults[reportNumberOf(call)]) || rightAnswer(call);
  const { stack } = await reportStack(4, { reply });
  const { results } = await stack.run({ overrides: { provider: name }, batch: true });
  expect(results.map(({ f1, attempts }) => [f1, attempts])).toEqual([
    [1, 1],
    [1, 2],
    [1, 1],
    [1, 2],
  ]);
  expect(results[1].cost_usd).toBe(results[1].target.list_cost_usd);
});

test("a large run goes in several batches, once, even when every message is delivered twice", async () => {
  const wrapWorker = (worker) => async (event) => (await Promise.all([worker(event), worker(event)]))[0];
  const { stack, provider } = await reportStack(130, { wrapWorker, env: { MAX_EVAL_EXECUTIONS_PER_LAUNCH: "260" } });
  const { aggregates } = await stack.run({ overrides: { provider: "openai" }, batch: true, replicates: 2 });
  expect(aggregates[0]).toMatchObject({ completed: 130, mean_f1: 1 });
  expect(provider.batches.map(({ rows }) => rows.length)).toEqual([250, 10]);
  expect(provider.calls).toHaveLength(260);
});

test("cancelling a run cancels its batch", async () => {
  const { stack, provider } = await reportStack(3, { batch: ({ cancelled }) => (cancelled ? "ended" : "running") });
  const runs = await stack.launch({ overrides: { provider: "openai" }, batch: true });
  await vi.waitUntil(() => provider.batches.length === 1, 30_000);
  await stack.call("POST", `/runs/${runs[0].id}/cancel`);
  expect((await stack.report(runs)).results.map(({ failure_reason }) => failure_reason)).toEqual(
    Array(3).fill("cancelled"),
  );
  await vi.waitUntil(() => provider.batches[0].cancelled, 30_000);
});

test("a batch holds no more than the cost cap has room for", async () => {
  const reply = (call) => ({
    text: rightAnswer(call),
    usage: { input: call.inputTokens, output: call.maxOutputTokens },
  });
  const { stack } = await reportStack(8, { reply });
  const request = { overrides: { provider: "openai" }, batch: true };
  const whole = (await stack.run(request)).aggregates[0].target.billed_cost_usd;
  const { runs, aggregates } = await stack.run({ ...request, max_cost_usd: whole * 0.55 });
  expect(runs[0].halt.reason).toBe("cost_cap");
  expect(aggregates[0].completed).toBe(4);
});

test("a cancelled batch that is resumed goes in a batch again, not live at full price", async () => {
  const batch = ({ cancelled }) => (cancelled || provider.batches.length > 1 ? "ended" : "running");
  const { stack, provider } = await reportStack(3, { batch, reply: () => ({ fault: "hang" }) });
  const runs = await stack.launch({ overrides: { provider: "openai" }, batch: true });
  await vi.waitUntil(() => provider.batches.length === 1, 30_000);
  await stack.call("POST", "/runs/1/cancel");
  await stack.report(runs);
  const job = () => stack.services.table.get({ pk: "BATCH_JOB#1#0", sk: "-" });
  await vi.waitUntil(async () => provider.batches[0].cancelled && (await job()).open.length === 0, 30_000);

  provider.replyWith(rightAnswer);
  await stack.call("POST", "/runs/1/resume");
  expect((await stack.report(runs)).aggregates[0].completed).toBe(3);
  expect(provider.batches.map(({ rows }) => rows.length)).toEqual([3, 3]);
});

test("a worker that dies as it submits holds up the run for under 30 s, and its share of the cap is spent", async () => {
  const { stack, provider } = await reportStack(4, {
    reply: (call) => ({ text: rightAnswer(call), usage: { input: call.inputTokens, output: call.maxOutputTokens } }),
  });
  const { bucket, table } = stack.services;
  const request = { overrides: { provider: "openai" }, batch: true };
  const whole = (await stack.run(request)).aggregates[0].target.billed_cost_usd;

  let heldForMs = 0;
  const putDocument = bucket.putDocument.bind(bucket);
  vi.spyOn(bucket, "putDocument").mockImplementation(async (folder, value) => {
    if (folder !== "batch-rows" || heldForMs > 0) return putDocument(folder, value);
    heldForMs = (await table.get({ pk: "BATCH_JOB#2#0", sk: "-" })).held_until - Date.now();
    throw new Error("the process died here");
  });
  await stack.launch({ ...request, max_cost_usd: whole * 1.15 });
  await vi.waitUntil(() => heldForMs > 0, 30_000);
  expect.soft(heldForMs).toBeLessThan(25_000);
  await vi.waitUntil(async () => (await stack.call("GET", "/runs/2")).body.halt?.reason === "cost_cap", 30_000);
  expect(provider.batches).toHaveLength(1);
});
