import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { baselinePath } from "../../shared/baselines/file.ts";
import { assistantStack, captureRun } from "../gates/support.ts";
import { runCli, startCli } from "../support/cli.ts";
import {
  commandOf,
  itemsReply,
  reportFolders,
  reportNumberOf,
  rightAnswer,
  testProvider,
  urlOf,
} from "../support/reports.ts";
import { scratchDir } from "../support/stack.ts";

test("a planted regression fails the gate, and is named in each report", async () => {
  const provider = await testProvider();
  const folders = await reportFolders(3);
  const plumbline = (command: string, ...more: string[]) =>
    runCli([...command.split(" "), ...more, ...folders], provider.env);
  expect(await plumbline("run --gate --provider openai")).toMatchObject({ code: 2, stdout: "" });
  expect(provider.calls).toEqual([]);

  await plumbline("run --runs 3 --name first --provider openai");
  expect((await plumbline("baseline capture --experiment-name first")).code).toBe(0);
  const plan = await plumbline("run --gate --dry-run --provider openai");
  expect(plan.stdout).toContain("Confirmation budget: up to 18 further replicates");

  // The right count of wrong items.
  provider.replyWith((call) => (reportNumberOf(call) === 1 ? itemsReply("dir c:") : rightAnswer(call)));
  const folder = join(await scratchDir(), "reports");
  const paths = ["md", "xml", "json", "csv", "txt"].map((ending) => join(folder, `verdict.${ending}`));
  const gated = await plumbline("run --gate --json --provider openai", ...paths.flatMap((path) => ["--report", path]));
  expect(gated.code).toBe(1);
  expect(gated.json()).toMatchObject({ gate: { exit_code: 1 }, verdict: { counts: { regression: 1, unchanged: 2 } } });
  expect(gated.json().results).toHaveLength(3);
  for (const path of paths) {
    for (const text of [urlOf(1), commandOf(1), "dir c:"]) expect(readFileSync(path, "utf8")).toContain(text);
  }

  const compared = await plumbline("compare baseline 2 --json --report", join(folder, "compared.md"));
  expect([compared.code, compared.json().verdict.counts.regression]).toEqual([0, 1]);
  expect(readFileSync(join(folder, "compared.md"), "utf8")).toContain(urlOf(1));
});

test("another server is sent the local file or --baseline, and keeps its own", async () => {
  const { stack, flags, behave } = await assistantStack(["a", "b"]);
  await stack.run({ experiment: "first", replicates: 3 });
  const data = await scratchDir();
  const plumbline = (...args: string[]) =>
    runCli([...args, ...flags.slice(0, 2), "--data", data, "--server", stack.url]);
  await plumbline("baseline", "capture", "--experiment-name", "first");
  expect((await plumbline("run", "--gate", "--case", "a")).code).toBe(3);
  expect((await stack.call("GET", "/baseline")).body.datasets).toEqual([]);

  const base = join(data, "base.json");
  copyFileSync(baselinePath(data), base);
  behave((id) => (id === "a" ? "no" : "yes"));
  await stack.run({ experiment: "worse", replicates: 3 });
  await plumbline("baseline", "capture", "--experiment-name", "worse");
  expect((await plumbline("baseline", "import", "--json")).json()).toMatchObject({ changed: true, datasets: ["help"] });
  expect((await plumbline("baseline", "import", "--json")).json().changed).toBe(false);
  expect((await plumbline("run", "--gate", "--baseline", base)).code).toBe(1);
  rmSync(baselinePath(data));
  expect((await plumbline("run", "--gate")).code).toBe(0);
});

test("capture keeps other datasets, repeats itself exactly, and never overwrites a broken file", async () => {
  const { stack, flags } = await assistantStack(["a"]);
  const path = baselinePath(stack.dataDir);
  const capture = () => runCli(["baseline", "capture", "--experiment-name", "first", "--json", ...flags]);
  await stack.run({ experiment: "first" });
  copyFileSync(baselinePath("data"), path);
  const shipped = JSON.parse(readFileSync(path, "utf8")).datasets;

  expect((await capture()).json().warnings).toEqual([expect.stringContaining("fewer than 3 replicates")]);
  const text = readFileSync(path, "utf8");
  expect(JSON.parse(text).datasets).toEqual({ ...shipped, help: expect.objectContaining({ experiment: "first" }) });
  await capture();
  expect(readFileSync(path, "utf8")).toBe(text);

  writeFileSync(path, "<<<<<<< HEAD");
  expect(await capture()).toMatchObject({ code: 2, stderr: expect.stringContaining("baseline.json: not valid JSON") });
  expect(readFileSync(path, "utf8")).toBe("<<<<<<< HEAD");
});

test("Ctrl-C cancels the confirmations, and the gate ends undecided", async () => {
  const { stack, flags, calls, behave } = await assistantStack(["a"]);
  await captureRun(stack);
  const held = Promise.withResolvers();
  behave((_id, { nth }) => (nth === 1 ? "no" : held.promise));
  const { child, output, done } = startCli(["run", "--gate", "--json", ...flags]);
  await vi.waitUntil(() => output.stderr.includes("Confirming") && calls.length > 1, { timeout: 60_000 });
  child.kill("SIGINT");
  await vi.waitUntil(async () => (await stack.call("GET", "/runs/3")).body.halt, { timeout: 60_000 });
  held.resolve("no");

  const { code, json } = await done;
  expect([code, json().gate.reasons[0].kind]).toEqual([3, "unconfirmed"]);
  expect(json().confirmation_runs).toHaveLength(1);
});

test.each([
  ["run --baseline base.json", "add --gate"],
  ["run --gate --baseline nowhere.json", "nowhere.json: no such file"],
  ["run --gate --report verdict.pdf", "end the name with"],
  ["compare 1 2 --tolerance 5", "--tolerance"],
])("%s is refused before any stack starts", async (command, message) => {
  const data = await scratchDir();
  const { code, stderr } = await runCli([...command.split(" "), "--data", data]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(existsSync(join(data, "local"))).toBe(false);
});
