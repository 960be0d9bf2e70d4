import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { buildCases, listFailures, startAgentStack, YES } from "../support/agent-stack.ts";

test.each([1, 6])(
  "on a serial agent at concurrency %i, a hang is not blamed on the cases behind it",
  async (concurrency) => {
    const { stack, setReply } = await startAgentStack({
      cases: buildCases(8),
      target: { timeout_seconds: 0.6, limits: { concurrency } },
      env: { RETRY_DEADLINE_SECONDS: "20" },
    });
    let queue = Promise.resolve();
    setReply((id) => {
      queue = queue.then(() => sleep(id === "c2" ? 2200 : 70));
      return queue.then(() => YES);
    });
    expect(listFailures(await stack.run({}))).toEqual([["c2", "hung"]]);
  },
);

test("twelve leading hangs halt no other case", async () => {
  const { stack, setReply } = await startAgentStack({ cases: buildCases(30), target: { timeout_seconds: 0.5 } });
  const broken = Array.from({ length: 12 }, (_, index) => `c${index}`);
  setReply((id) => (broken.includes(id) ? "hang" : YES));
  expect(listFailures(await stack.run({}))).toEqual(broken.map((id) => [id, "hung"]));
});
