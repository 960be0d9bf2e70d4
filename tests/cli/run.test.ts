import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { runCli, startCli } from "../support/cli.ts";
import { reportFolders, reportStack, testProvider, urlOf } from "../support/reports.ts";
import { scratchDir } from "../support/stack.ts";

test("the shipped datasets run with no key, and their results are there after a restart", async () => {
  const data = ["--data", await scratchDir()];
  const { code, json, stderr } = await runCli(["run", "--json", ...data]);
  expect(code).toBe(0);
  expect(stderr).toMatch(/\d+\/\d+ executions/);
  const extraction = json().aggregates.filter(({ raw_mae }) => raw_mae !== null);
  expect(extraction).toHaveLength(7);
  for (const aggregate of extraction) {
    expect(aggregate).toMatchObject({ completeness: "green", scored_articles: aggregate.eval_set_total });
    expect(aggregate.mean_f1).toBeGreaterThan(0.3);
    expect(aggregate.mean_f1).toBeLessThan(1);
  }

  const again = await runCli(["results", String(extraction[0].run_id), ...data]);
  expect(again.stdout).toContain(`MAE ${extraction[0].raw_mae.toFixed(2)}`);
});

test.each([
  [["run", "--throttle", "61"], /--throttle: give 0 to 60/],
  [["run", "--runs", "1.5"], /--runs: give a whole number/],
  [["run", "--runs", "many"], /--runs/],
  [["run", "--override-prompt", "cmdline"], /NAME=FILE/],
  [["run", "--override-prompt", "cmdline=missing.md"], /missing\.md/],
  [["serve", "--port", "70000"], /Port 70000/],
])("%j exits 2 with one line, before anything is written", async (args, message) => {
  const data = await scratchDir();
  const { code, stdout, stderr } = await runCli([...args, "--data", data]);
  expect({ code, stdout, stderr: stderr.trim().split("\n") }).toEqual({
    code: 2,
    stdout: "",
    stderr: [expect.stringMatching(message)],
  });
  expect(await readdir(data)).toEqual([]);
});

test("--version prints the release, and a file as --data exits 2", async () => {
  const file = join(await scratchDir(), "data");
  await writeFile(file, "");
  const [version, run] = await Promise.all([runCli(["--version"]), runCli(["run", "--data", file])]);
  expect(version).toMatchObject({ code: 0, stdout: expect.stringMatching(/^\d+\.\d+\.\d+/) });
  expect(run).toMatchObject({ code: 2, stderr: expect.stringMatching(/--data .*: is a file/) });
});

test("a taken port, an unknown dataset and a missing key exit 2", async () => {
  const { stack, configDir } = await reportStack(1, { env: { OPENAI_API_KEY: "" } });
  const held = ["--config", configDir, "--data", stack.dataDir];
  const outcomes = await Promise.all([
    runCli(["serve", "--port", new URL(stack.url).port, "--data", await scratchDir()]),
    runCli(["run", "--subagent", "nope", ...held]),
    runCli(["run", "--provider", "openai", ...held]),
  ]);
  expect(outcomes).toMatchObject([
    { code: 2, stderr: expect.stringMatching(/is taken; choose another with --port/) },
    { code: 2, stderr: expect.stringMatching(/Unknown dataset "nope"/) },
    { code: 2, stderr: expect.stringMatching(/OPENAI_API_KEY is not set/) },
  ]);
});

test("against another server, run refuses datasets that differ and sends the local agents otherwise", async () => {
  const { stack } = await reportStack(2);
  const differing = await runCli(["run", "--server", stack.url, ...(await reportFolders(3))]);
  expect(differing).toMatchObject({ code: 2, stderr: expect.stringContaining("plumbline config push") });

  const same = await reportFolders(2);
  await writeFile(join(same[1], "agents.yaml"), "defaults: { provider: builtin, model: broad }\n");
  const { json } = await runCli(["run", "--server", stack.url, "--case", urlOf(1), "--json", ...same]);
  expect(json().runs).toMatchObject([{ model: "broad", config_version: 2, total: 1 }]);
  expect((await stack.call("GET", "/datasets")).body.active_version).toBe(1);
});

test("two commands on one data folder both finish", async () => {
  const provider = await testProvider();
  const args = ["run", "--provider", "openai", "--json", ...(await reportFolders(20))];
  const both = await Promise.all([runCli(args, provider.env), runCli(args, provider.env)]);
  expect(both.map(({ code, json }) => [code, json().aggregates[0].completed])).toEqual([
    [0, 20],
    [0, 20],
  ]);
  expect(provider.calls).toHaveLength(40);
});

test("Ctrl-C cancels the run, exits 3, and says how to go on", async () => {
  const provider = await testProvider();
  const where = await reportFolders(3);
  const first = startCli(["run", "--provider", "openai", "--throttle", "60", ...where], provider.env);
  await vi.waitUntil(() => provider.calls.length === 1 && first.output.stderr.includes("executions"), 60_000);
  first.child.kill("SIGINT");
  expect(await first.done).toMatchObject({ code: 3, stdout: expect.stringContaining("plumbline resume 1") });
  expect(provider.calls).toHaveLength(1);
});
