import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { loadConfig } from "../../shared/config-files/load.ts";
import { sha256 } from "../../shared/hash.ts";
import { getCatalog } from "../../shared/store/catalog.ts";
import { ARTICLE_FILES, filesOf, folderWith, HELP_DATASET, json } from "../config-files/folders.ts";
import { runCli } from "../support/cli.ts";
import { reportStack, reports, urlOf, writeReports } from "../support/reports.ts";
import { testStack } from "../support/stack.ts";

vi.setConfig({ testTimeout: 90_000 });

function against(stack, folder, data = folderWith()) {
  return async (...args) => {
    const done = await runCli(["--server", stack.url, "--config", folder, "--data", data, "--json", ...args]);
    expect(done.code, done.stderr).toBe(0);
    return done.json();
  };
}

test("push uploads only what is missing, of any length, and then run accepts the folder", async () => {
  const { stack } = await reportStack(2);
  const long = { n: 9, content: `x${"🧾".repeat(1_700_000)}`, items: [] };
  const folder = await writeReports(folderWith({ "datasets/help.yaml": HELP_DATASET }), [...reports(3), long]);
  const data = folderWith();
  const plumbline = against(stack, folder, data);
  expect(await plumbline("config", "push")).toMatchObject({
    changed: true,
    uploaded_texts: 3,
    changed_datasets: ["cmdline", "help"],
    baseline: null,
  });
  expect(sha256(await stack.services.bucket.getText(sha256(long.content)))).toBe(sha256(long.content));

  const { results } = await plumbline("run", "--case", urlOf(2), "--name", "first");
  expect(results).toMatchObject([{ status: "completed" }]);
  await plumbline("baseline", "capture", "--experiment-name", "first");
  expect(await plumbline("config", "push")).toMatchObject({
    changed: false,
    uploaded_texts: 0,
    baseline: { datasets: ["cmdline"] },
  });
});

test("a push changes nothing while a text is missing or wrong", async () => {
  const { stack } = await reportStack(1);
  const before = await getCatalog(stack.services);
  const upload = (text, hash = sha256(text)) =>
    stack.call("POST", "/config/texts", { texts: [{ sha256: hash, text }] });
  const push = async (text) => {
    await upload(text);
    return (await stack.call("POST", "/config/push", { parts: [sha256(text)] })).body;
  };
  const { catalog } = await loadConfig(await writeReports(folderWith(), reports(2)));
  const publication = JSON.stringify({ catalog, files: null });
  const { content } = reports(2)[1];

  expect((await upload("Something else", sha256(content))).body.detail).toMatch(/has another hash/);
  expect((await push(publication)).detail).toMatch(/has not been uploaded/);
  expect((await push("{")).detail).toMatch(/not JSON/);
  expect(await getCatalog(stack.services)).toEqual(before);
  await upload(content);
  expect((await push(publication)).changed).toBe(true);
});

test("pull writes the active version and edited prices back, and pushing them ends the drift", async () => {
  const stack = await testStack({ configDir: folderWith(ARTICLE_FILES) });
  const prompt = { system: "---\r\nBe exact.", task: " List:\r\n---\r\nall # of them\r\n", instructions: "" };
  const edits = { CmdlineExtract: { provider: "openai", parameters: { temperature: 0 }, prompt } };
  await stack.call("POST", "/config/versions", { edits });
  await stack.call("PUT", "/prices", { provider: "openai", model: "house-1", price: { input: 0, output: 2.5 } });
  const folder = folderWith({ ...ARTICLE_FILES, "prices.yaml": "# Ours\nopenai/mine: { input: 1, output: 1 }\n" });
  const plumbline = against(stack, folder);

  expect(await plumbline("config", "activate", "v2")).toMatchObject({ drifted: true, active_version: 2 });
  expect((await plumbline("config", "pull")).changed_files).toHaveLength(3);
  expect(filesOf(folder)["prices.yaml"]).toMatch(/^# Ours\nopenai\/mine: .*\nopenai\/house-1:/);
  expect(await plumbline("config", "push")).toMatchObject({ source_version: 2, active_version: 2 });
  expect(await plumbline("config", "versions")).toMatchObject({
    versions: [{ version: 2, active: true, from_config: true }, { version: 1 }],
    drift: { drifted: false },
  });
});

test("pull keeps unpushed edits, and refuses a conflict until it is forced", async () => {
  const [cmdline, registry] = ["prompts/CmdlineExtract.md", "prompts/RegistryExtract.md"];
  const pushed = {
    ...ARTICLE_FILES,
    [cmdline]: "---\n# Reviewed\ntask: Pushed task\n---\nPushed system\n",
    "prices.yaml": "openai/house-1: { input: 1, output: 2.50 }\n",
  };
  const stack = await testStack({ configDir: folderWith(pushed) });
  await stack.call("POST", "/config/versions", { edits: { CmdlineExtract: { prompt: { task: "Server task" } } } });
  await stack.call("POST", "/config/versions/2/activate");
  await stack.call("PUT", "/prices", { provider: "openai", model: "house-1", price: { input: 3, output: 2.5 } });
  const local = {
    ...pushed,
    [cmdline]: "---\n# Reviewed\ntask: Local task\n---\nLocal system\n",
    [registry]: "Local registry prompt\n",
    "agents.yaml": "agents:\n  RegistryExtract: { provider: openai, model: local-1 }\n",
    "prices.yaml": "openai/house-1: { input: 2, output: 2.50 }\nopenai/local-1: { input: 1, output: 1 }\n",
  };
  const directory = folderWith(local);
  const merged = {
    ...local,
    [cmdline]: local[cmdline].replace("Local task", "Server task"),
    "prices.yaml": local["prices.yaml"].replace("input: 2", "input: 3"),
  };

  expect(await runCli(["--server", stack.url, "--config", directory, "config", "pull"])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/CmdlineExtract.md \(CmdlineExtract.task\).*prices.yaml \(openai.house-1\).*--force/),
  });
  expect(filesOf(directory)).toEqual(local);

  const plumbline = against(stack, directory);
  const { kept_files } = await plumbline("config", "pull", "--force");
  expect(kept_files.toSorted()).toEqual(["agents.yaml", cmdline, registry].map((path) => join(directory, path)));
  expect(filesOf(directory)).toEqual(merged);

  writeFileSync(join(directory, cmdline), local[cmdline].replace("Local task", "Pushed task"));
  await plumbline("config", "pull");
  expect(filesOf(directory)).toEqual(merged);
});

test("an imported preset is a version that run can take, and stays inactive", async () => {
  const { stack, provider, configDir } = await reportStack(1);
  const preset = { CmdlineExtract: { Provider: "openai", Model: "house-1", Prompt: { prompt: "From the preset." } } };
  const file = join(folderWith({ "preset.json": json(preset) }), "preset.json");
  const plumbline = against(stack, configDir);
  expect(await plumbline("config", "import", file)).toEqual({ version: 2, created: true, agents: ["CmdlineExtract"] });

  expect((await plumbline("run", "--config-version", "2")).runs).toMatchObject([
    { config_version: 2, model: "house-1" },
  ]);
  expect(provider.calls[0].text).toContain("From the preset.");
  expect((await getCatalog(stack.services)).active_version).toBe(1);
});

test("after a push from another folder, run does not take those datasets for the server's own folder's", async () => {
  const { stack, configDir } = await reportStack(1);
  const own = ["--config", configDir, "--data", stack.dataDir];
  await against(stack, await writeReports(folderWith(), reports(2)))("config", "push");
  expect(await runCli(["run", ...own])).toMatchObject({ code: 2, stderr: expect.stringContaining("config push") });
  await runCli(["config", "push", ...own]);
  expect((await runCli(["run", "--json", ...own])).json().results).toHaveLength(1);
});
