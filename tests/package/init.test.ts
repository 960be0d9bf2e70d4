import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, it } from "vitest";
import { readEnvironments } from "../../infra/environment.ts";
import { runCli } from "../support/cli.ts";
import { reports, writeReports } from "../support/reports.ts";
import { scratchDir } from "../support/stack.ts";

const init = async (config: string) => (await runCli(["init", "--config", config, "--json"])).json().changed_files;

it("writes a config that checks and runs with no key, and then has nothing to add", async () => {
  const config = join(await scratchDir(), "evals/config");
  const folders = ["--config", config, "--data", await scratchDir()];
  expect(await init(config)).toHaveLength(6);

  expect(await runCli(["dataset", "check", ...folders])).toMatchObject({ code: 0, stderr: "" });
  expect((await runCli(["run", "--json", ...folders])).json().results).toMatchObject([
    { expected_count: 2, f1: 1 },
    { expected_count: 0, actual_count: 0 },
    { case_id: "providers/ollama", passed: 1 },
  ]);
  expect([...readEnvironments(config).keys()]).toEqual(["dev"]);
  expect(await init(config)).toEqual([]);
});

it("keeps a team's files, and adds no sample to its datasets", async () => {
  const config = await writeReports(await scratchDir(), reports(1));
  await writeFile(join(config, "agents.yaml"), "# ours");
  expect(await init(config)).toEqual([join(config, "environments/dev.yaml")]);
  expect(await readFile(join(config, "agents.yaml"), "utf8")).toBe("# ours");
});

it("refuses a file in place of the folder", async () => {
  const file = join(await scratchDir(), "config");
  await writeFile(file, "");
  expect(await runCli(["init", "--config", file])).toMatchObject({ code: 2, stderr: expect.stringContaining(file) });
});
