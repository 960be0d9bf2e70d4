import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { recoverRun } from "../../shared/runs/recover.ts";
import { startRun } from "../../shared/runs/start.ts";
import { sweep } from "../../shared/runs/sweep.ts";
import { getBudget } from "../../shared/store/budgets.ts";
import { holdCost } from "../../shared/store/cost-ledger.ts";
import { getExecution, leaseExecution, replaceExecution } from "../../shared/store/executions.ts";
import { getRun, updateRun } from "../../shared/store/runs.ts";
import { ON_OPENAI, reportNumberOf, reportStack, rightAnswer, urlOf } from "../support/reports.ts";

afterEach(() => vi.restoreAllMocks());

const PATIENCE = { timeout: 40_000, interval: 100 };
const reasons = ({ results }) => results.map(({ failure_reason }) => failure_reason);
const jobsOf = ({ Records }) => Records.map(({ body }) => JSON.parse(body).job);

/** Sweeps often, so that the test need not wait for the schedule. */
async function sweptReport(stack, runs) {
  await vi.waitUntil(async () => {
    await sweep(stack.services);
    return (await getRun(stack.services, runs[0].id)).state === "finished";
  }, PATIENCE);
  return stack.report(runs);
}

/** A stack whose first execution is leased by a worker that dies after `lastActs`. Its message then comes again. */
async function stackWithDeadWorker(count, lastActs = async () => {}) {
  const redelivered = Promise.withResolvers();
  let isFirst = true;
  const wrapWorker = (worker) => async (event) => {
    if (!isFirst || !jobsOf(event).some(({ kind }) => kind === "execute")) return worker(event);
    isFirst = false;
    const { services } = made.stack;
    const run = await getRun(services, 1);
    await lastActs(services, run);
    await leaseExecution(services, run, 1, Date.now() + 2000);
    return worker(event).finally(redelivered.resolve);
  };
  const made = await reportStack(count, { wrapWorker });
  return { ...made, redelivered: redelivered.promise };
}

test("a case that cannot be loaded fails alone, even when no message comes again, and other runs go on", async () => {
  const wrapWorker = (worker) => (event) => worker(event).then(() => ({ batchItemFailures: [] }));
  const { stack } = await reportStack(3, { wrapWorker });
  const { bucket } = stack.services;
  const getText = bucket.getText.bind(bucket);
  vi.spyOn(bucket, "getText").mockImplementation(async (hash) => {
    const text = await getText(hash);
    if (text.includes("Report 1.")) throw new Error("The stored object is missing");
    return text;
  });
  const broken = await stack.launch(ON_OPENAI);
  const healthy = await stack.launch({ ...ON_OPENAI, cases: [urlOf(2)] });
  expect(reasons(await sweptReport(stack, healthy))).toEqual([null]);
  expect(reasons(await sweptReport(stack, broken))).toEqual([null, "internal", null]);
});

test("a run that cannot be loaded does not hold up its budget", async () => {
  const { stack } = await reportStack(2);
  const [first] = (await stack.run(ON_OPENAI)).runs;
  const { budget, rules } = (await getRun(stack.services, first.id)).route;
  await stack.services.queue.send({ kind: "pace", budget, event: { type: "join", run_id: 99, rules, work_key: "x" } });
  expect(reasons(await sweptReport(stack, await stack.launch(ON_OPENAI)))).toEqual([null, null]);
});

test("no call follows a bad key, however slowly its evidence is stored", async () => {
  const { stack, provider } = await reportStack(10, { reply: () => ({ fault: "bad_key" }) });
  const { bucket } = stack.services;
  const createRecord = bucket.createRecord.bind(bucket);
  vi.spyOn(bucket, "createRecord").mockImplementation((...args) => sleep(1000).then(() => createRecord(...args)));
  expect(reasons(await stack.run(ON_OPENAI))).toEqual(Array(10).fill("auth_failed"));
  expect(provider.calls).toHaveLength(1);
});

test("a dead worker's share of the cost cap counts as spent, and is not waited for", async () => {
  const { stack, provider } = await stackWithDeadWorker(2, (services, { cost_cap: cap }) =>
    holdCost(services, { cap, name: "1_1", usd: cap.max_usd }, Date.now() + 300_000),
  );
  const report = await sweptReport(stack, await stack.launch({ ...ON_OPENAI, max_cost_usd: 1 }));
  expect(reasons(report)).toEqual(["cost_cap", "cost_cap"]);
  expect(provider.calls).toHaveLength(0);
});

test("cancelling a run whose first call died leaves the budget free for the next run", async () => {
  const { stack, redelivered } = await stackWithDeadWorker(2);
  await stack.launch(ON_OPENAI);
  await redelivered;
  await stack.call("POST", "/runs/1/cancel");
  expect(reasons(await sweptReport(stack, await stack.launch(ON_OPENAI)))).toEqual([null, null]);
});

test("a second start of a resumed run leaves a call in flight to its worker", async () => {
  const { stack, provider } = await reportStack(1, { reply: () => ({ fault: "bad_key" }) });
  const { services } = stack;
  const { runs } = await stack.run(ON_OPENAI);
  const release = Promise.withResolvers();
  provider.replyWith((call) => release.promise.then(() => rightAnswer(call)));
  await stack.call("POST", "/runs/1/resume");
  await vi.waitUntil(() => provider.calls.length === 2, PATIENCE);

  // What a start sees that read the run just before its twin set it running.
  const run = await updateRun(services, 1, { state: "launching" }, {});
  await startRun(services, 1);
  const { status } = await getExecution(services, run, 1);
  release.resolve();
  expect(status).toBe("running");
  expect(reasons(await stack.report(runs))).toEqual([null]);
  expect(provider.calls).toHaveLength(2);
});

test("a resume is not stopped by a refusal that was stored before it", async () => {
  const { stack, provider } = await reportStack(1, { reply: () => ({ fault: "quota" }) });
  const { services } = stack;
  const { runs } = await stack.run(ON_OPENAI);
  // As if the worker had died between storing the attempt and writing the execution.
  const stopped = await getExecution(services, await getRun(services, 1), 1);
  await replaceExecution(services, stopped, { ...stopped, status: "pending", failure: null, attempts: 0 });

  provider.replyWith(rightAnswer);
  await stack.call("POST", "/runs/1/resume");
  expect((await stack.report(runs)).results).toMatchObject([{ status: "completed", attempts: 2 }]);
});

test("a resume that finds nothing to run brings the summary up to date", async () => {
  const { stack } = await reportStack(1, { reply: () => ({ fault: "quota" }) });
  const { services } = stack;
  const { runs } = await stack.run(ON_OPENAI);
  // As if a call had ended after the run did, and its worker had died before reporting that.
  const stopped = await getExecution(services, await getRun(services, 1), 1);
  await replaceExecution(services, stopped, { ...stopped, failure: { reason: "refused", message: "No" } });

  await stack.call("POST", "/runs/1/resume");
  expect(reasons(await stack.report(runs))).toEqual(["refused"]);
});

test("the sweep does not ask again for calls that are waiting their turn", async () => {
  const env = { PROVIDER_LIMITS: JSON.stringify({ openai: { concurrency: 1 } }) };
  const reply = (call) => ({ fault: reportNumberOf(call) === 0 ? "server_error" : "hang" });
  const { stack } = await reportStack(2, { reply, env });
  const { services } = stack;
  await stack.launch(ON_OPENAI);
  const run = await getRun(services, 1);
  await vi.waitUntil(async () => (await getBudget(services, run.route.budget)).lanes[0]?.asked.length > 0, PATIENCE);
  const waiting = await getExecution(services, run, 1);
  await replaceExecution(services, waiting, { ...waiting, held_until: 1 });
  expect(await recoverRun(services, run)).toBe(0);
});

test("a throttled resume whose messages were lost does not wait out the whole run's countdown", async () => {
  let isLosing = false;
  const lost = Promise.withResolvers();
  const wrapWorker = (worker) => async (event) => {
    if (!isLosing || !jobsOf(event).some(({ kind }) => kind === "execute")) return worker(event);
    lost.resolve();
    return { batchItemFailures: [] };
  };
  const reply = (call) => (reportNumberOf(call) === 9 ? { status: 400, body: {} } : rightAnswer(call));
  const { stack, provider } = await reportStack(10, { reply, wrapWorker });
  const { services } = stack;
  const { runs } = await stack.run(ON_OPENAI);
  await updateRun(services, 1, { pacing: { mode: "throttle", seconds: 60 } }, {});
  provider.replyWith(rightAnswer);
  isLosing = true;
  await stack.call("POST", "/runs/1/resume");
  await lost.promise;
  isLosing = false;

  const later = Date.now() + 80_000;
  const run = await getRun(services, 1);
  const sendAll = vi.spyOn(services.queue, "sendAll");
  vi.spyOn(Date, "now").mockReturnValue(later);
  await recoverRun(services, run);
  expect(sendAll).toHaveBeenCalledWith([
    { job: { kind: "execute", run_id: runs[0].id, execution_id: 10 }, due_at: later },
  ]);
});

test("resuming an old run does not move its experiment's date back", async () => {
  const { stack, provider } = await reportStack(1, { reply: () => ({ fault: "quota" }) });
  const request = { ...ON_OPENAI, experiment: "tidy" };
  await stack.run(request);
  provider.replyWith(rightAnswer);
  const [latest] = (await stack.run(request)).runs;
  await stack.call("POST", "/runs/1/resume");
  expect(await stack.services.table.query("EXPERIMENTS")).toMatchObject([{ last_run_at: latest.created_at }]);
});
