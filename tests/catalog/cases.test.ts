import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { A, ARTICLE_FILES, folderWith, HELP_DATASET } from "../config-files/folders.ts";
import { runCli } from "../support/cli.ts";
import { startLoopbackTarget } from "../support/loopback-target.ts";
import { testStack } from "../support/stack.ts";
import { changesLogged, rewrite } from "./support.ts";

const FILE = "datasets/help.yaml";
const ADDED = {
  id: "007",
  prompt: " Who: may prune?\n# Be brief ",
  input: { plan: ["team", 1] },
  checks: [{ name: "says-admin", answer_contains: "admin" }],
};

async function helpStack(dataset = HELP_DATASET) {
  const configDir = folderWith({ ...ARTICLE_FILES, [FILE]: dataset });
  const stack = await testStack({ configDir });
  const add = (entry = ADDED, name = "help") => stack.call("POST", `/datasets/${name}/case`, entry);
  return { stack, configDir, add, read: () => stack.call("GET", "/datasets/help/case?id=007") };
}

test("an article is read with its text and labels", async () => {
  const { stack } = await helpStack();
  expect((await stack.call("GET", `/datasets/CmdlineExtract/case?id=${encodeURIComponent(A)}`)).body).toMatchObject({
    kind: "extraction",
    dataset: "cmdline",
    text: "They ran whoami /all on the café's till.",
    expected_items: ["whoami /all"],
  });
  expect((await stack.call("GET", "/datasets/cmdline/case?id=nope")).status).toBe(404);
});

test("a number that a double cannot hold is refused, naming its field", async () => {
  const { stack, read } = await helpStack();
  const post = (body) =>
    fetch(`${stack.url}/api/evaluations/datasets/help/case`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
    });
  const response = await post(JSON.stringify(ADDED).replace('"team",1', '"team",1234567890123456789'));
  expect(response.status).toBe(422);
  expect((await response.json()).detail).toMatch(/^input.plan.1: 1234567890123456789 would be read as .* quote it/);
  expect((await read()).status).toBe(404);
  expect((await post("{")).status).toBe(400);
});

test("an added case runs, survives syncs, and can be removed", async () => {
  const target = await startLoopbackTarget(() => ({ answer: "An admin may." }));
  const dataset = HELP_DATASET.replace("http://127.0.0.1:8900", target.url);
  const { stack, configDir, add, read } = await helpStack(dataset);
  await add();
  const { results } = await stack.run({ datasets: ["help"], cases: ["007"] });
  expect(results).toMatchObject([{ case_id: "007", passed: 1 }]);
  expect((await stack.call("POST", "/config/versions/2/activate")).body.detail).toMatch(/HTTP target/);

  rmSync(join(configDir, FILE));
  expect((await read()).status).toBe(404);
  rewrite(configDir, FILE, dataset.replace("How long", "For how long"));
  expect((await read()).body).toMatchObject({ source: "api", text: ADDED.prompt, checks: ADDED.checks });

  await stack.call("DELETE", "/datasets/help/case?id=007");
  rewrite(configDir, FILE, dataset);
  expect((await read()).status).toBe(404);
  const actions = (await changesLogged(stack)).map(({ action }) => action);
  expect(actions).toEqual(expect.arrayContaining(["dataset.case_added", "dataset.case_removed"]));
});

test("exported as YAML, it becomes the folder's case, and leaves with it", async () => {
  const { stack, configDir, add, read } = await helpStack();
  const { body: added } = await add();
  expect((await stack.call("GET", "/datasets/help/yaml?only_added=true")).body.cases).toBe(1);
  const exported = await runCli([
    "--server",
    stack.url,
    "dataset",
    "export",
    join(configDir, FILE),
    "--dataset",
    "help",
  ]);
  expect(exported.stdout).toMatch(/Wrote 2 cases/);

  expect((await read()).body).toEqual({ ...added, source: "config" });
  expect((await stack.call("GET", "/subagent-eval-articles?subagent=help")).body.total).toBe(2);
  expect((await stack.call("DELETE", "/datasets/help/case?id=007")).status).toBe(409);
  rewrite(configDir, FILE, HELP_DATASET);
  expect((await read()).status).toBe(404);
}, 30_000);

test("a case that cannot join is refused with the reason", async () => {
  const { add } = await helpStack();
  const refusal = async (...args) => (await add(...args)).body.detail;
  await add();
  expect(await refusal()).toMatch(/already has the case "007"/);
  expect(await refusal({ ...ADDED, id: "docs/retention" })).toMatch(/comes from the config folder/);
  expect(await refusal({ id: "bare", prompt: "Hi" })).toMatch(/nothing would score/);
  expect(await refusal({ id: "re", prompt: "Hi", checks: [{ name: "a", answer_matches: "(" }] })).toMatch(/RE2/);
  expect(await refusal(ADDED, "cmdline")).toMatch(/holds articles/);
});
