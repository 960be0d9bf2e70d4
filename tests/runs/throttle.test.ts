import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { folderWith } from "../config-files/folders.ts";
import { buildCases, startAgentStack, YES } from "../support/agent-stack.ts";
import { startLoopbackTarget } from "../support/loopback-target.ts";
import { openStack, scratchDir, testStack } from "../support/stack.ts";

const THROTTLE = { throttle_seconds: 0.2 };
const INTERVAL_MS = 400;

/** The calls may not be denser than the throttle over any stretch. One interval is allowed for a call's own delay. */
function expectThrottled(calls) {
  const excessMs = calls.flatMap((first, start) =>
    calls.slice(start).map((last, count) => count * INTERVAL_MS - (last.arrivedAt - first.arrivedAt)),
  );
  expect(Math.max(...excessMs)).toBeLessThan(INTERVAL_MS);
}

test("a throttled run keeps its rate after cancel and resume", async () => {
  const { stack, agent } = await startAgentStack({ cases: buildCases(10) });
  const [run] = await stack.launch(THROTTLE);
  await vi.waitUntil(() => agent.calls.length > 0, { timeout: 30_000, interval: 10 });
  await stack.call("POST", `/runs/${run.id}/cancel`);
  await stack.report([run]);
  // The first countdown is then half way, and its messages would run other cases beside the second's.
  await sleep(4 * INTERVAL_MS);
  await stack.call("POST", `/runs/${run.id}/resume`, {});

  expect((await stack.report([run])).aggregates[0].completed).toBe(10);
  expect(agent.calls).toHaveLength(10);
  expectThrottled(agent.calls);
});

test("a throttled run does not burst after a restart", async () => {
  const agent = await startLoopbackTarget(() => YES);
  const dataset = { target: { type: "http", url: agent.url }, cases: buildCases(7) };
  const options = {
    configDir: folderWith({ "datasets/help.yaml": JSON.stringify(dataset) }),
    dataDir: await scratchDir(),
  };
  const first = await openStack(options);
  const runs = await first.launch(THROTTLE);
  await vi.waitUntil(() => agent.calls.length > 0, { timeout: 30_000, interval: 10 });
  await first.stop();
  await sleep(5 * INTERVAL_MS);

  const callsBeforeRestart = agent.calls.length;
  expect((await (await testStack(options)).report(runs)).aggregates[0].completed).toBe(7);
  expect(agent.calls.length - callsBeforeRestart).toBeGreaterThan(3);
  expectThrottled(agent.calls);
});
