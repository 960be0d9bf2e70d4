import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { runCli } from "../support/cli.ts";
import { killCommand } from "../support/killed-run.ts";
import { ON_OPENAI, reportFolders, reportStack, rightAnswer, testProvider } from "../support/reports.ts";

const RUN = ["run", "--provider", "openai"];

test("after a kill, planning, listing, refusals and cancel make no call, and resume then finishes the run", async () => {
  const provider = await testProvider({ reply: () => ({ fault: "hang" }) });
  const flags = await reportFolders(6);
  await killCommand([...RUN, "--throttle", "0", ...flags], provider.env, () => provider.calls.length > 0);
  provider.replyWith(rightAnswer);
  const callCount = provider.calls.length;
  const runCommand = (...args: string[]) => runCli([...args, ...flags], provider.env);

  const [dryRun, refusedRun, refusedResume, listing] = await Promise.all([
    runCommand(...RUN, "--dry-run"),
    runCommand(...RUN, "--runs", "100"),
    runCommand("resume", "1", "99"),
    runCommand("runs"),
  ]);
  expect([dryRun.code, refusedRun.code, refusedResume.code]).toEqual([0, 2, 2]);
  expect(listing.stdout).toMatch(/Run 1 \(cmdline\) is paused at 0\/6.*plumbline resume 1/);
  const cancelled = await runCommand("cancel", "1", "--json");
  expect(cancelled.json().runs).toMatchObject([{ state: "finished", halt: { reason: "cancelled" } }]);
  expect(provider.calls).toHaveLength(callCount);

  const resumed = await runCommand("resume", "1", "01", "--json");
  expect(resumed.json().aggregates).toMatchObject([{ completed: 6, mean_f1: 1 }]);
  expect(provider.calls).toHaveLength(callCount + 6);
});

test("a paused host holds its messages and runs other jobs, and spends once a guest follows a run", async () => {
  const deliveries = [];
  const wrapWorker = (worker) => (event) => {
    deliveries.push(...event.Records);
    return worker(event);
  };
  const { stack, provider, configDir } = await reportStack(3, { spending: "while-followed", wrapWorker });
  const flags = ["--config", configDir, "--data", stack.dataDir];
  await stack.launch(ON_OPENAI);
  await stack.call("POST", "/subagent-eval-rescore?subagent=cmdline&apply=true");
  await vi.waitUntil(() => deliveries.length > 0);
  expect((await runCli([...RUN, "--dry-run", ...flags], provider.env)).code).toBe(0);
  await sleep(200);
  expect(deliveries.map(({ body }) => JSON.parse(body).job.kind)).toEqual(["rescore"]);

  const launched = await runCli([...RUN, "--json", ...flags], provider.env);

  expect(launched.json().aggregates).toMatchObject([{ run_id: 2, completed: 3 }]);

  expect(new Set(deliveries.map(({ attributes }) => attributes.ApproximateReceiveCount))).toEqual(new Set(["1"]));
});

test.each([[[]], [["--throttle", "0"]]])("a later launch leaves a killed run %j paused", async (pacing) => {
  const provider = await testProvider({ reply: () => ({ fault: "hang" }) });
  const flags = await reportFolders(30);
  await killCommand([...RUN, ...pacing, ...flags], provider.env, () => provider.calls.length > 0);
  await sleep(100);
  provider.replyWith(rightAnswer);
  const callCount = provider.calls.length;

  const later = await runCli([...RUN, "--throttle", "0.1", "--json", ...flags], provider.env);
  expect(later.json().aggregates).toMatchObject([{ run_id: 2, completed: 30 }]);
  expect(provider.calls).toHaveLength(callCount + 30);
  expect((await runCli(["runs", ...flags], provider.env)).stdout).toContain("Run 1 (cmdline) is paused at 0/30");
});
