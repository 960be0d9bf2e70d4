import { execFileSync } from "node:child_process";
import { renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { connect } from "../../cli/connection.ts";
import { captureRun } from "../gates/support.ts";
import { runCli } from "../support/cli.ts";
import { startServe } from "../support/killed-run.ts";
import { reportStack, reports, urlOf, writeReports } from "../support/reports.ts";
import { read, scratchDir } from "../support/stack.ts";

test("a copy taken while a server runs is pruned and served without touching the original", async () => {
  const { stack, configDir } = await reportStack(3);
  await stack.run({});
  await writeReports(configDir, reports(2));
  const copy = join(await scratchDir(), "copy");
  // In another process, since closing the database file in this one would release its lock.
  execFileSync("cp", ["-R", stack.dataDir, copy]);
  const flags = ["--config", configDir, "--data", copy];

  expect((await runCli(["dataset", "prune", "--yes", "--json", ...flags])).json().deleted).toBe(true);
  expect((await stack.call("POST", "/prunes/plan", {})).body.datasets).toMatchObject([
    { cases: [{ case_id: urlOf(2), executions: 1 }] },
  ]);
  execFileSync("cp", [join(stack.dataDir, "local/server.json"), join(copy, "local")]);
  const server = await startServe(flags);
  expect((await server.getJson("/runs/1/results")).results).toHaveLength(2);
});

test("a held directory is found after a move, through relative symlinks, with its baseline and config", async () => {
  const root = await scratchDir();
  const { stack, configDir } = await reportStack(1, { dataDir: join(root, "before") });
  await captureRun(stack);
  renameSync(join(root, "before"), join(root, "after"));
  symlinkSync("after", join(root, "data-link"));
  symlinkSync(configDir, join(root, "config-link"));
  const { code } = await runCli(["run", "--gate", "--config", "config-link", "--data", "./data-link"], {}, root);
  expect(code).toBe(0);
  expect((await stack.call("GET", "/runs")).body.runs).toHaveLength(2);
});

test("a guest does not prune a case that is still in its own config directory", async () => {
  const { stack, configDir } = await reportStack(2);
  await stack.run({});
  await writeReports(configDir, reports(1));
  const ownConfig = await writeReports(await scratchDir(), reports(2));
  const { code, stderr } = await runCli(["dataset", "prune", "--yes", "--config", ownConfig, "--data", stack.dataDir]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(`${urlOf(1)} is still in ${ownConfig}`)]);
});

test("an embedded stack stays up for a guest that makes no request for a while", async () => {
  const options = { config: await writeReports(await scratchDir(), reports(1)), data: await scratchDir() };
  const host = await connect(options);
  const guest = await connect(options);
  const stopped = host[Symbol.asyncDispose]();
  await sleep(2000);
  expect((await read(guest.api.runs.$get({ query: {} }))).runs).toEqual([]);
  await guest[Symbol.asyncDispose]();
  await stopped;
});
