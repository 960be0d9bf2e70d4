import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { loadConfig } from "../../shared/config-files/load.ts";
import { PACKAGE_ROOT } from "../../shared/package-root.ts";
import {
  A,
  ARTICLE_FILES,
  B,
  filesOf,
  folderWith,
  HELP_DATASET,
  INDEX,
  json,
  LABELS,
  meaningOf,
} from "../config-files/folders.ts";
import { startCli } from "../support/cli.ts";

vi.setConfig({ testTimeout: 60_000 });

function dataset(folder, ...args) {
  const command = [join(PACKAGE_ROOT, "cli/main.ts"), "--config", ".", "dataset", ...args];
  return spawnSync(process.execPath, command, { cwd: folder, encoding: "utf8" });
}

test("check lists every sync error and exits 1", () => {
  const entry = `  - { url: ${A}, expected_count: 1 }\n`;
  const folder = folderWith({
    ...ARTICLE_FILES,
    [INDEX]: `subagents:\n  cmdline:\n${entry}${entry}  - { url: https://example.org/c, expected_count: 0 }\n`,
    [LABELS]: json([{ url: A, expected_items: ["whoami /all"], acceptable_items: [{ value: "WHOAMI  /all" }] }]),
  });
  const { status, stdout } = dataset(folder, "check");
  expect(status).toBe(1);
  expect(stdout.match(/^error: .*/gm)).toEqual(
    ["is a duplicate", "both expected and acceptable", "c has no article", `${B} is not under`].map((text) =>
      expect.stringContaining(text),
    ),
  );
});

test("a suspicion only warns, and accepting it mends the files", () => {
  const folder = folderWith({
    ...ARTICLE_FILES,
    [LABELS]: ARTICLE_FILES[LABELS].replace('"whoami /all"', '"whoami /all", "Whoami /all"'),
  });
  const { status, stdout } = dataset(folder, "check", "--json");
  const finding = JSON.parse(stdout).findings.find(({ kind }) => kind === "duplicate_label");
  expect(status).toBe(0);
  expect(finding.passage).toContain("They ran whoami /all");
  expect(dataset(folder, "accept", finding.id, "unknown").status).toBe(2);
  expect(dataset(folder, "accept", finding.id).status).toBe(0);
  expect(filesOf(folder)).toEqual(ARTICLE_FILES);
});

test("add then remove leaves the files as they were", async () => {
  const files = { ...ARTICLE_FILES, "new.md": "# New\nThey ran net user." };
  const folder = folderWith(files);
  const add = ["add", "new.md", "--subagent", "cmdline", "--item", "net user"];
  expect(dataset(folder, ...add).status).toBe(0);
  const { catalog, warnings } = await loadConfig(folder);
  expect(catalog.datasets[0].cases[2]).toMatchObject({ id: "file:new.md", title: "New", expected_count: 1 });
  expect(warnings).toEqual([]);
  expect(dataset(folder, ...add)).toMatchObject({ status: 2, stderr: expect.stringContaining("already has") });
  expect(dataset(folder, "remove", "file:new.md", "--dataset", "cmdline").status).toBe(0);
  expect(filesOf(folder)).toEqual(files);
});

test.each(["cases.csv", "cases.jsonl"])("%s carries both kinds of dataset to another folder", async (name) => {
  const from = folderWith({ ...ARTICLE_FILES, "datasets/help.yaml": HELP_DATASET });
  const to = folderWith({ "datasets/help.yaml": HELP_DATASET.split("\n")[0] });
  expect(dataset(from, "export", name).status).toBe(0);
  expect(dataset(to, "import", join(from, name))).toMatchObject({ status: 0, stderr: "" });
  expect(await meaningOf(to)).toEqual(await meaningOf(from));
  expect(JSON.parse(dataset(from, "import", name, "--json").stdout).changed_files).toEqual([]);
});

test("an import with one bad row writes none", () => {
  const files = { ...ARTICLE_FILES, "in.csv": `url,expected_count\n${A},5\n${B},"1,000"\n` };
  const folder = folderWith(files);
  const { status, stderr } = dataset(folder, "import", "in.csv", "--dataset", "cmdline");
  expect([status, stderr]).toEqual([2, expect.stringContaining("in.csv:3: expected_count")]);
  expect(filesOf(folder)).toEqual(files);
});

test("a dataset goes by its agent's name or in any case, as it does for a run", () => {
  const files = { ...ARTICLE_FILES, "new.md": "Text", "in.csv": `dataset,url,expected_count\nCMDLINE,${B},4\n` };
  const folder = folderWith(files);
  expect(dataset(folder, "add", "new.md", "--dataset", "CmdlineExtract", "--count", "3").status).toBe(0);
  expect(dataset(folder, "import", "in.csv").status).toBe(0);
  const { cases } = JSON.parse(dataset(folder, "export", "--subagent", "cmdlineextract", "--json").stdout);
  expect(cases.map(({ expected_count }) => expected_count)).toEqual([1, 4, 3]);
});

test("remove finds the one dataset that has a case, and does not choose between two", () => {
  const files = { ...ARTICLE_FILES, "datasets/help.yaml": HELP_DATASET.replace("docs/retention", B) };
  const folder = folderWith(files);
  expect(dataset(folder, "remove", B)).toMatchObject({ status: 2, stderr: expect.stringContaining("cmdline, help") });
  expect(filesOf(folder)).toEqual(files);
  expect(dataset(folder, "remove", A).stdout).toContain("Removed 1 case from cmdline");
});

test("check --dataset leaves out the other datasets' errors", () => {
  const folder = folderWith({
    ...ARTICLE_FILES,
    [INDEX]: `${ARTICLE_FILES[INDEX]}  hunt_queries: [{ url: x, expected_count: 0 }]`,
  });
  expect(dataset(folder, "check").status).toBe(1);
  expect(dataset(folder, "check", "--dataset", "cmdline").stdout).toBe(
    "Checked 2 cases in 1 dataset: 0 errors, 0 warnings.\n",
  );
});

test("labels under a misspelt key are not dropped in silence", () => {
  const folder = folderWith({ ...ARTICLE_FILES, [LABELS]: json([{ url: A, expected_item: ["whoami /all"] }]) });
  expect(dataset(folder, "check").stdout).toMatch(/ground_truth.json:2: .* has no expected_items/);
});

test("import takes a JSON list, and sends a preset to config import", () => {
  const folder = folderWith({ ...ARTICLE_FILES, "list.json": json([{ url: B, title: "New" }]), "preset.json": "{}" });
  expect(dataset(folder, "import", "list.json", "--dataset", "cmdline").stdout).toContain("articles.json");
  expect(dataset(folder, "import", "preset.json").stderr).toContain("config import");
});

test.each([
  [["export", "--dataset", "nope"], /^Unknown dataset "nope"/],
  [["export", "cmdline"], /a dataset with --dataset/],
  [["check", "--nope"], /^unknown option/],
])("under --json, the refusal of %j is a JSON document too", (args, message) => {
  const { status, stdout } = dataset(folderWith(ARTICLE_FILES), ...args, "--json");
  expect([status, JSON.parse(stdout)]).toEqual([2, { error: expect.stringMatching(message) }]);
});

test("export then import gives an empty folder the package's datasets as its own", async () => {
  const folder = folderWith();
  const shipped = await meaningOf(folder);
  expect(dataset(folder, "export", "all.jsonl").status).toBe(0);
  expect(dataset(folder, "import", "all.jsonl").stdout).toContain("docs-assistant.yaml");
  expect(await meaningOf(folder)).toEqual(shipped);
});

test("a reader that leaves early causes no crash, and no exit code of a fault", async () => {
  const { child, done } = startCli(["dataset", "export", "--config", folderWith()]);
  child.stdout.destroy();
  expect(await done).toMatchObject({ code: 0, stderr: "" });
});
