import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { itemsReply, ON_OPENAI, reportNumberOf, reportStack, rightAnswer, urlOf } from "../support/reports.ts";

const reasons = ({ results }) => results.map(({ failure_reason }) => failure_reason);
const resume = async (stack, { runs: [run] }, body?) => {
  const reply = await stack.call("POST", `/runs/${run.id}/resume`, body);
  return { resumed: reply.body.resumed, ...(await stack.report([run])) };
};

test("a model's failure is no score, and resume leaves it; an empty list is a real zero", async () => {
  const replies = [
    itemsReply(),
    "I found nothing.",
    { text: '{"cmdline_items": [', finish: "length" },
    { fault: "too_long" },
  ];
  const { stack, provider } = await reportStack(5, {
    reply: (call) => replies[reportNumberOf(call)] ?? rightAnswer(call),
  });
  const report = await stack.run(ON_OPENAI);
  expect(reasons(report)).toEqual([null, "unparseable", "truncated", "too_long", null]);
  expect(report.results.map(({ actual_count }) => actual_count)).toEqual([0, null, null, null, 1]);
  expect(report.results[2].cost_usd).toBeGreaterThan(0);
  expect(report.aggregates[0]).toMatchObject({ raw_mae: 0.5, mean_f1: 0.5, failed: 3, completeness: "amber" });
  expect((await resume(stack, report)).resumed).toBe(0);
  expect(provider.calls).toHaveLength(5);
});

test.each([
  ["quota", "quota_exceeded"],
  ["bad_key", "auth_failed"],
])("%s stops the run's remaining calls, and resume finishes it", async (fault, reason) => {
  const { stack, provider } = await reportStack(30, {
    reply: (call) => (call.index === 0 ? rightAnswer(call) : { fault }),
  });
  const stopped = await stack.run(ON_OPENAI);
  expect(stopped.runs[0].halt.reason).toBe(reason);
  expect(reasons(stopped)).toEqual([null, ...Array(29).fill(reason)]);
  expect(provider.calls.length).toBeLessThan(15);

  const before = provider.calls.length;
  provider.replyWith(rightAnswer);
  const done = await resume(stack, stopped);
  expect(done).toMatchObject({ resumed: 29, aggregates: [{ completed: 30, completeness: "green" }] });
  expect(provider.calls.length - before).toBe(29);
});

test("a throttled call is retried no sooner than Retry-After, and every attempt is counted", async () => {
  const throttled = { fault: "throttled", headers: { "retry-after": "2" } };
  const { stack, provider } = await reportStack(1, {
    reply: (call) => (call.index === 0 ? throttled : rightAnswer(call)),
  });
  expect((await stack.run(ON_OPENAI)).results).toMatchObject([{ status: "completed", attempts: 2, throttled: false }]);
  expect(provider.calls[1].arrivedAt - provider.calls[0].arrivedAt).toBeGreaterThanOrEqual(2000);
});

test("a call that is throttled past the deadline fails visibly, and backfill retries it", async () => {
  const reply = () => ({ fault: "throttled", headers: { "retry-after-ms": "10" } });
  const { stack, provider } = await reportStack(1, { reply, env: { RETRY_DEADLINE_SECONDS: "1" } });
  const runs = await stack.launch({ ...ON_OPENAI, throttle_seconds: 0 });
  await vi.waitUntil(async () => (await stack.call("GET", "/runs/1")).body.retrying?.reason === "throttled", 30_000);
  const report = await stack.report(runs);
  expect(report.results).toMatchObject([{ status: "failed", throttled: true, score: null }]);
  expect(report.aggregates[0]).toMatchObject({ raw_mae: null, throttled: 1, completeness: "amber" });

  provider.replyWith(rightAnswer);
  expect((await stack.call("POST", "/subagent-eval-backfill?subagent=cmdline")).body.updated_count).toBe(1);
  expect((await stack.report(report.runs)).aggregates[0].completeness).toBe("green");
});

test("cancel keeps the calls in flight, and resume runs the rest once", async () => {
  const release = Promise.withResolvers();
  const { stack, provider } = await reportStack(10, { reply: (call) => release.promise.then(() => rightAnswer(call)) });
  const runs = await stack.launch(ON_OPENAI);
  await vi.waitUntil(() => provider.calls.length > 0, 30_000);
  await stack.call("POST", `/runs/${runs[0].id}/cancel`);
  release.resolve();
  const cancelled = await stack.report(runs);
  expect(reasons(cancelled)).toEqual([null, ...Array(9).fill("cancelled")]);

  expect((await resume(stack, cancelled)).aggregates[0].completed).toBe(10);
  expect(provider.calls).toHaveLength(10);
});

test("a cost cap holds even when every call in flight uses its whole output cap", async () => {
  const reply = async (call) => {
    await sleep(30);
    return { text: rightAnswer(call), usage: { input: call.inputTokens, output: call.maxOutputTokens } };
  };
  const { stack, provider } = await reportStack(40, { reply });
  const one = (await stack.run({ ...ON_OPENAI, cases: [urlOf(0)] })).results[0];
  expect(one.usage.output_tokens).toBe(provider.calls[0].maxOutputTokens);

  const cap = one.cost_usd * 10.5;
  const capped = await stack.run({ ...ON_OPENAI, max_cost_usd: cap });
  expect(capped.runs[0].halt.reason).toBe("cost_cap");
  expect(capped.aggregates[0].completed).toBe(10);
  expect(capped.aggregates[0].target.billed_cost_usd).toBeLessThanOrEqual(cap);
  expect(provider.calls).toHaveLength(11);
  expect((await resume(stack, capped, { max_cost_usd: cap * 4 })).aggregates[0].completed).toBe(40);
});

test("runs on one key share its limit, and a small one is not kept behind a large one", async () => {
  let inFlight = 0;
  let most = 0;
  const reply = async (call) => {
    most = Math.max(most, ++inFlight);
    await sleep(20);
    inFlight--;
    return rightAnswer(call);
  };
  const env = { PROVIDER_LIMITS: JSON.stringify({ openai: { concurrency: 2 } }) };
  const { stack, provider } = await reportStack(100, { reply, env });
  const large = await stack.launch(ON_OPENAI);
  const prompts = { cmdline: { system: "The small run." } };
  const small = await stack.launch({ overrides: { provider: "openai", prompts }, cases: [urlOf(1), urlOf(2)] });
  await vi.waitUntil(() => provider.calls.some(({ text }) => text.includes("The small run.")), 60_000);
  await stack.report([...large, ...small]);

  const turns = provider.calls.filter(({ text }) => text.includes("The small run.")).map(({ index }) => index);
  expect(turns[1] - turns[0]).toBeLessThanOrEqual(4);
  expect(turns[1]).toBeLessThan(90);
  expect(most).toBe(2);
});
