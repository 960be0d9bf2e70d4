import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { folderWith, json } from "../config-files/folders.ts";
import { articleStack, assistantFile, EXPECTED, listOf } from "../evidence/fixtures.ts";
import { runCli } from "../support/cli.ts";
import { startLoopbackProvider } from "../support/loopback-provider.ts";
import { startLoopbackTarget } from "../support/loopback-target.ts";

test("an exported bundle verifies offline however it is saved, and not once it is changed", async () => {
  const stack = await articleStack();
  const id = String(await stack.runOne());
  const out = join(folderWith(), "out.json");
  const bundle = (
    await runCli(["bundle", "export", id, "--slim", "--json", "--out", out, "--server", stack.url])
  ).json();
  expect(JSON.parse(readFileSync(out, "utf8"))).toEqual({ ...bundle, slim_applied: true });

  const folder = folderWith({
    "windows.json": `\uFEFF${JSON.stringify(bundle, null, "\t").replaceAll("\n", "\r\n")}`,
    "changed.json": json(bundle).replace("was quiet", "was quiez"),
    "other.json": "{}",
  });
  const verify = (name) => runCli(["bundle", "verify", join(folder, name), "--data", join(folder, "data")]);
  const runs = await Promise.all(["windows.json", "changed.json", "other.json"].map(verify));
  expect(runs.map(({ code }) => code)).toEqual([0, 1, 2]);
  expect(runs[0].stdout).toContain(bundle.llm_request.wire_sha256);
  expect(existsSync(join(folder, "data"))).toBe(false);
});

test("a replay goes to the local address, byte for byte or with overrides, and shows what differs", async () => {
  const stack = await articleStack();
  const bundle = await stack.get(`/executions/${await stack.runOne()}/bundle?slim=true`);
  const folder = folderWith({ "bundle.json": json(bundle), "prompt.md": "Find every command." });
  const local = await startLoopbackProvider({ reply: () => listOf(...EXPECTED) });
  onTestFinished(local.close);
  const replay = (...flags) => runCli(["bundle", "replay", join(folder, "bundle.json"), ...flags], local.env);

  expect((await replay("--json")).json()).toMatchObject({
    same_request: true,
    replay: { f1: 1 },
    items: { added: [EXPECTED[1]], removed: ["ping -n 1 x", "del /q invented"], unchanged: ["WHOAMI  /all"] },
  });
  expect(stack.provider.calls.map(({ body }) => body)).toEqual([local.calls[0].body]);

  const changed = await replay("--provider", "anthropic", "--override-prompt", `cmdline=${join(folder, "prompt.md")}`);
  expect(changed.stdout).toContain("- del /q invented");
  expect(local.calls[1]).toMatchObject({ vendor: "anthropic", body: expect.stringContaining("Find every command.") });

  local.replyWith(() => ({ fault: "quota" }));
  const failed = await replay("--json");
  expect([failed.code, failed.json().items]).toEqual([3, null]);
});

test("an HTTP target is replayed at the address in the local dataset", async () => {
  const [first, local] = await Promise.all(["yes", "no"].map((answer) => startLoopbackTarget(() => ({ answer }))));
  const stack = await articleStack({ files: assistantFile(first.url) });
  const bundle = await stack.get(`/executions/${await stack.runOne({ datasets: ["help"] })}/bundle`);
  const folder = folderWith({ ...assistantFile(local.url), "bundle.json": json(bundle) });

  const { stdout } = await runCli(["bundle", "replay", join(folder, "bundle.json"), "--config", folder]);
  expect(stdout).toContain("- says now fails");
  expect(first.calls.map(({ body }) => body)).toEqual([local.calls[0].body]);
});
