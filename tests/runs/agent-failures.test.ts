import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { captureRun, outcomesOf, runGate } from "../gates/support.ts";
import { buildCases, listFailures, startAgentStack, YES } from "../support/agent-stack.ts";

const CRASH = { status: 500, body: { error: "KeyError: 'plan'" } };
const target = { timeout_seconds: 0.5 };

test.each([
  ["a 500", CRASH, "crashed"],
  ["a 422", { status: 422 }, "refused"],
  ["a dropped connection", "disconnect", "crashed"],
  ["a hang", "hang", "hung"],
])("%s on five cases is the agent's failure, is not retried, and halts no other case", async (_name, fault, reason) => {
  const { stack, setReply, countCalls } = await startAgentStack({ cases: buildCases(30), target });
  const broken = ["c0", "c1", "c2", "c3", "c4"];
  setReply((id) => (broken.includes(id) ? fault : YES));
  const report = await stack.run({});

  expect(listFailures(report)).toEqual(broken.map((id) => [id, reason]));
  expect(report.aggregates[0].coverage.executions).toMatchObject({ scored: 25, failed_model: 5 });
  expect(report.runs[0].halt).toBeNull();
  expect(broken.map(countCalls)).toEqual([1, 1, 1, 1, 1]);
});

test.each([
  ["a 500", CRASH],
  ["a dropped connection", "disconnect"],
  ["a hang", "hang"],
])("%s on the last case fails the gate, and can be captured as a known gap", async (_name, fault) => {
  const { stack, setReply } = await startAgentStack({ cases: buildCases(4), target });
  await captureRun(stack);
  setReply((id) => (id === "c3" ? fault : YES));

  const { report } = await runGate(stack);
  expect(report.gate).toMatchObject({ exit_code: 1, reasons: [{ kind: "regression", case_id: "c3" }] });

  await captureRun(stack, { revision: "accepted", replicates: 1 });
  const after = (await runGate(stack)).report;
  expect([after.gate.exit_code, outcomesOf(after.verdict).c3]).toEqual([0, "gap"]);
});

test.each([
  ["drops every connection", () => "disconnect", "network"],
  ["hangs on every case", () => "hang", "timeout"],
  ["is behind a gateway that answers 503", () => ({ status: 503 }), "provider_error"],
  ["drops every connection after two answers", (id) => (["c0", "c1"].includes(id) ? YES : "disconnect"), "network"],
])("an agent that %s is missing evidence", async (_name, getReply, reason) => {
  const { stack, setReply } = await startAgentStack({ cases: buildCases(4), target: { timeout_seconds: 0.2 } });
  // A case is answered once at most, so the agent is also down for a control call.
  setReply((id, { nth }) => (nth === 1 ? getReply(id) : getReply("c3")));
  const failures = listFailures(await stack.run({}));
  expect(failures.slice(-2)).toEqual([
    ["c2", reason],
    ["c3", reason],
  ]);
});

test("calls that a restart of the agent cuts off are retried", async () => {
  const { stack, agent, setReply } = await startAgentStack({
    cases: buildCases(12),
    target: { limits: { concurrency: 3 } },
    env: { RETRY_DEADLINE_SECONDS: "20" },
  });
  const { port } = agent.server.address();
  setReply(async () => {
    if (agent.calls.length === 5) {
      agent.server.close().closeAllConnections();
      setTimeout(() => agent.server.listen(port, "127.0.0.1"), 1000);
    }
    await sleep(30);
    return YES;
  });
  expect(listFailures(await stack.run({}))).toEqual([]);
});

test("a call that times out in the queue of a serial agent is retried, not blamed on the agent", async () => {
  const { stack, setReply } = await startAgentStack({
    cases: buildCases(6),
    target: { timeout_seconds: 1, limits: { concurrency: 6 } },
    env: { RETRY_DEADLINE_SECONDS: "20" },
  });
  let queue = Promise.resolve();
  setReply(() => {
    queue = queue.then(() => sleep(220));
    return queue.then(() => YES);
  });
  const report = await stack.run({});
  expect(listFailures(report)).toEqual([]);
  expect(report.results.some(({ attempts }) => attempts > 1)).toBe(true);
});

test("an agent that stops during the last call is missing evidence", async () => {
  const { stack, agent, setReply } = await startAgentStack({
    cases: buildCases(4),
    target: { limits: { concurrency: 1 } },
  });
  setReply((id) => {
    if (id === "c3") agent.server.close().closeAllConnections();
    return YES;
  });
  expect(listFailures(await stack.run({}))).toEqual([["c3", "network"]]);
});
