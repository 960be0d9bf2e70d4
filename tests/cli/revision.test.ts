import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { captureRun } from "../gates/support.ts";
import { buildCases, startAgentStack } from "../support/agent-stack.ts";
import { runCli } from "../support/cli.ts";

test("reports and exports make no new revision until they are edited", async () => {
  const { stack, flags } = await startAgentStack({ cases: buildCases(1) });
  const root = stack.dataDir;
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  const runGit = (...args) => execFileSync("git", [...identity, ...args], { cwd: root, encoding: "utf8" });
  runGit("init", "-q");
  runGit("commit", "--allow-empty", "-qm", "First");
  await captureRun(stack, { revision: runGit("rev-parse", "--short=12", "HEAD").trim() });
  const runCommand = (command: string) => runCli([...command.split(" "), ...flags], {}, root);
  const planVersion = async (options = "") =>
    (await runCommand(`run --dry-run --json${options}`)).json().plans[0].config_version;

  const commands = ["run --gate --report out/gate.md", "bundle export 1", "dataset export cases.jsonl"];
  expect(await Promise.all(commands.map(runCommand))).toMatchObject([{ code: 0 }, { code: 0 }, { code: 0 }]);
  const { config_version } = (await stack.call("GET", "/runs/1")).body;
  expect(await planVersion()).toBe(config_version);

  appendFileSync(join(root, "out/gate.md"), "An edit.");
  expect(await Promise.all([planVersion(" --gate --report out/gate.md"), planVersion()])).toEqual([
    config_version,
    null,
  ]);
});
