import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { reportStack } from "../support/reports.ts";
import { scratchDir } from "../support/stack.ts";

test.each([
  ["run --model strict --model=broad", "--model"],
  ["--data a runs --data b", "--data"],
  ["serve --port 0 --port 0", "--port"],
  ["bundle export 1 -o a.json --out b.json", "--out"],
  ["dataset remove x --subagent cmdline --dataset hunt_queries", "--dataset"],
  ["dataset export a.csv --out b.csv", "--out"],
])("%s exits 2 naming %s, before anything is written", async (command, option) => {
  const directory = await scratchDir();
  const { code, json } = await runCli([...command.split(" "), "--json"], {}, directory);
  expect([code, json().error]).toEqual([2, expect.stringContaining(option)]);
  expect(readdirSync(directory)).toEqual([]);
});

test("two spellings of one agent in --override-prompt, and a repeated query parameter, are refused", async () => {
  const { stack, configDir } = await reportStack(1);
  const file = join(await scratchDir(), "prompt.md");
  writeFileSync(file, "Extract commands.");
  const overrides = ["cmdline", "CMDLINEextract"].flatMap((name) => ["--override-prompt", `${name}=${file}`]);
  const { code, stderr } = await runCli(["run", ...overrides, "--config", configDir, "--data", stack.dataDir]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("cmdline and CMDLINEextract both name CmdlineExtract")]);

  expect(await stack.call("GET", "/runs?limit=1&limit=2")).toEqual({
    status: 422,
    body: { detail: "limit: this query parameter is repeated; give it once" },
  });
});
