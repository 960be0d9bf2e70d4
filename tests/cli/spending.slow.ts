import { copyFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { baselinePath } from "../../shared/baselines/file.ts";
import { captureRun } from "../gates/support.ts";
import { runCli, startCli } from "../support/cli.ts";
import { killCommand, startServe } from "../support/killed-run.ts";
import {
  itemsReply,
  ON_OPENAI,
  reportFolders,
  reportStack,
  reports,
  rightAnswer,
  testProvider,
  writeReports,
} from "../support/reports.ts";
import { openStack, scratchDir } from "../support/stack.ts";

const RUN = ["run", "--provider", "openai"];
/** Longer than two sweeps. */
const OBSERVATION_MS = 7000;

async function createProject(reportCount: number, providerOptions = {}) {
  const provider = await testProvider(providerOptions);
  const flags = await reportFolders(reportCount);
  const runCommand = (...args: string[]) => runCli([...args, ...flags], provider.env);
  return { provider, flags, runCommand };
}

test("no command but a follower continues a killed run, however many start the stack", async () => {
  const { provider, flags, runCommand } = await createProject(41);
  await runCommand("run", "--name", "first");
  await writeReports(flags[1], reports(40));
  provider.replyWith(() => ({ fault: "hang" }));
  await killCommand([...RUN, "--throttle", "0", ...flags], provider.env, () => provider.calls.length > 0);
  provider.replyWith(rightAnswer);
  const callCount = provider.calls.length;

  for (const command of [
    "baseline capture --experiment-name first",
    "run --gate --dry-run --provider openai",
    "results 1",
    "resume 1",
    "compare 1 baseline",
    "experiments",
    "bundle export 1 --json",
    "config versions",
    "config push",
    "dataset check --with-runs",
  ]) {
    expect([command, (await runCommand(...command.split(" "))).code]).toEqual([command, 0]);
  }
  expect((await runCommand("dataset", "prune", "--yes", "--json")).json().deleted).toBe(true);
  expect(provider.calls).toHaveLength(callCount);

  expect((await runCommand("results", "2", "--json")).json().aggregates).toMatchObject([{ completed: 40 }]);
  expect(provider.calls).toHaveLength(callCount + 40);
});

test("cancelling the finished run of a gate that was killed while confirming stops the gate", async () => {
  const { provider, flags, runCommand } = await createProject(3);
  await runCommand(...RUN, "--runs", "3", "--name", "first");
  await runCommand("baseline", "capture", "--experiment-name", "first");
  provider.replyWith(({ index }) => (index < 12 ? itemsReply("dir c:") : { fault: "hang" }));
  await killCommand([...RUN, "--gate", ...flags], provider.env, () => provider.calls.length > 12);
  await sleep(200);
  provider.replyWith(rightAnswer);
  const callCount = provider.calls.length;

  expect((await runCommand("runs")).stdout).toContain("Run 3 (a gate's confirmation of cmdline) is paused");
  expect((await runCommand("cancel", "2")).stderr).toContain("the gate was cancelled");
  const server = await startServe(flags, provider.env);
  await sleep(OBSERVATION_MS);
  expect(await server.getJson("/runs/3")).toMatchObject({ state: "finished", halt: { reason: "cancelled" } });
  expect(await server.getJson("/runs/2/remaining-work")).toMatchObject({ undecided_gate_id: null });
  expect(provider.calls).toHaveLength(callCount);
});

test("a killed gate's run can be cancelled and then resumed", async () => {
  const { provider, flags, runCommand } = await createProject(3);
  await runCommand(...RUN, "--name", "first");
  await runCommand("baseline", "capture", "--experiment-name", "first");
  provider.replyWith(() => ({ fault: "hang" }));
  await killCommand([...RUN, "--gate", ...flags], provider.env, () => provider.calls.length > 3);
  provider.replyWith(rightAnswer);
  await runCommand("cancel", "2");
  expect((await runCommand("resume", "2", "--json")).json().aggregates).toMatchObject([{ completed: 3 }]);
});

test("cancel names a batch that it leaves open, and the next serve cancels it", async () => {
  const { provider, flags, runCommand } = await createProject(3, { batch: () => "running" });
  await killCommand([...RUN, "--batch", ...flags], provider.env, () => provider.batches[0]?.polls > 0);
  await sleep(200);
  const { polls } = provider.batches[0];
  expect((await runCommand("cancel", "1")).stderr).toContain("batch_1 is still open at openai");
  expect(provider.batches).toMatchObject([{ polls, cancelled: false }]);

  await startServe(flags, provider.env);
  await vi.waitUntil(() => provider.batches[0].cancelled, 60_000);
  expect(provider.batches).toHaveLength(1);
});

test("a paused host launches no nightly gate", async () => {
  const { stack, configDir } = await reportStack(1);
  await captureRun(stack);
  const dataDir = await scratchDir();
  copyFileSync(baselinePath(stack.dataDir), baselinePath(dataDir));
  const paused = await openStack({ configDir, dataDir, spending: "while-followed" });
  await paused.fire({ task: "nightly", scheduled_at: new Date().toISOString(), time_zone: "UTC", max_cost_usd: 1 });
  await sleep(OBSERVATION_MS);
  expect((await paused.call("GET", "/runs")).body.runs).toEqual([]);
  await paused.stop();

  const server = await startServe(["--config", configDir, "--data", dataDir]);
  await vi.waitUntil(async () => (await server.getJson("/runs")).runs[0]?.state === "finished", 60_000);
});

test("a host stops spending after its follower is killed", async () => {
  const { stack, provider, configDir } = await reportStack(60, { spending: "while-followed" });
  await stack.launch({ ...ON_OPENAI, throttle_seconds: 0.3 });
  const follower = startCli(["results", "1", "--config", configDir, "--data", stack.dataDir]);
  await vi.waitUntil(() => provider.calls.length > 0, 60_000);
  follower.child.kill("SIGKILL");
  await sleep(OBSERVATION_MS);
  const callCount = provider.calls.length;
  await sleep(OBSERVATION_MS);
  expect(provider.calls).toHaveLength(callCount);
});

test("a killed run gives up its share of a budget to a later launch, and can still be resumed", async () => {
  const { provider, flags, runCommand } = await createProject(60);
  provider.replyWith((call) => (call.index < 10 ? rightAnswer(call) : { fault: "hang" }));
  await killCommand([...RUN, ...flags], provider.env, () => provider.calls.length > 10);
  await sleep(200);
  provider.replyWith(rightAnswer);
  const callCount = provider.calls.length;

  expect((await runCommand(...RUN, "--json")).json().aggregates).toMatchObject([{ run_id: 2, completed: 60 }]);
  expect(provider.calls).toHaveLength(callCount + 60);
  expect((await runCommand("resume", "1", "--json")).json().aggregates).toMatchObject([{ run_id: 1, completed: 60 }]);
});

test.each([
  ["its first run", 10],
  ["a confirmation", 13],
])("resume follows a gate that was killed during %s to its verdict", async (_name, answerCount) => {
  const { provider, flags, runCommand } = await createProject(3);
  await runCommand(...RUN, "--runs", "3", "--name", "first");
  await runCommand("baseline", "capture", "--experiment-name", "first");
  provider.replyWith(({ index }) => (index < answerCount ? itemsReply("dir c:") : { fault: "hang" }));
  await killCommand([...RUN, "--gate", ...flags], provider.env, () => provider.calls.length > answerCount);
  await sleep(200);
  provider.replyWith(() => itemsReply("dir c:"));
  expect((await runCommand("resume", "2")).stderr).toContain("Gate failed");
});
