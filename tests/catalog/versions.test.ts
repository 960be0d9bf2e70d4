import { expect, test } from "vitest";
import { createApi } from "../../functions/api/app.ts";
import { ARTICLE_FILES, folderWith, HELP_DATASET } from "../config-files/folders.ts";
import { ON_OPENAI, reportStack } from "../support/reports.ts";
import { testStack } from "../support/stack.ts";
import { changesLogged, rewrite } from "./support.ts";

const PROMPT = "prompts/CmdlineExtract.md";
const editPrompt = (prompt) => ({ edits: { CmdlineExtract: { prompt } } });

async function stackOn(files = {}) {
  const configDir = folderWith({ ...ARTICLE_FILES, [PROMPT]: "---\ntask: List.\n---\nFind\ncommands.\n", ...files });
  const stack = await testStack({ configDir });
  const get = async (path) => (await stack.call("GET", path)).body;
  return { stack, configDir, get, save: async (json) => (await stack.call("POST", "/config/versions", json)).body };
}

test("an edit is a new inactive version, and line endings alone are not an edit", async () => {
  const { get, save } = await stackOn();
  expect(await save(editPrompt({ system: "Find\r\ncommands.\r\n", user: "" }))).toEqual({ version: 1, created: false });
  expect(await save(editPrompt({ system: "Find\r\nall commands." }))).toEqual({ version: 2, created: true });
  expect(await save({ base_version: 2, ...editPrompt({ task: "" }) })).toEqual({ version: 3, created: true });

  const third = await get("/config/versions/3");
  expect(third).toMatchObject({ active: false, from_config: false });
  expect(third.agents.CmdlineExtract.prompt).toEqual({ system: "Find\nall commands." });
  expect((await get("/config/diff?from=1&to=2")).changes).toMatchObject([
    { agent: "CmdlineExtract", field: "prompt.system", diff: expect.stringContaining("-commands.\n+all commands.") },
  ]);
  expect(await get("/config/versions?limit=2")).toMatchObject({
    versions: [{ version: 3 }, { version: 2 }],
    next_before: 2,
  });
  expect(await get("/config/versions?limit=1&before=2")).toMatchObject({
    versions: [{ version: 1, active: true }],
    next_before: null,
  });
});

test("a bad edit names its fault and stores nothing", async () => {
  const { get, save } = await stackOn();
  expect((await save({ edits: { Nobody: {} } })).detail).toMatch(/Unknown agent "Nobody"/);
  expect((await save({ edits: { CmdlineExtract: { provider: "x", model: "m" } } })).detail).toMatch(/Unknown provider/);
  expect((await save(editPrompt({ system: " " }))).detail).toMatch(/the prompt is empty/);
  expect((await save({ base_version: 9 })).detail).toMatch(/no config version 9/);
  expect((await get("/config/versions")).versions).toHaveLength(1);
});

test("an activated version is run, and holds until the folder's agents change", async () => {
  const { stack, configDir, get, save } = await stackOn();
  await save(editPrompt({ system: "Edited." }));
  await stack.call("POST", "/config/versions/2/activate");
  expect((await stack.run({})).runs).toMatchObject([{ config_version: 2 }]);

  rewrite(configDir, "prices.yaml", "openai/new: { input: 1, output: 1 }\n");
  expect(await get("/config/drift")).toMatchObject({
    drifted: true,
    active_version: 2,
    source_version: 1,
    changes: [{ field: "prompt.system" }],
  });
  rewrite(configDir, PROMPT, "From git.");
  expect(await get("/config/drift")).toMatchObject({ drifted: false, active_version: 3, changes: [] });
  expect((await changesLogged(stack)).map(({ action, caller }) => `${caller} ${action}`)).toEqual([
    "local config.published",
    "local config.version_saved",
    "local config.version_activated",
    "local config.published",
    "local config.published",
  ]);
});

test("a version that lacks an agent which a dataset needs cannot be activated", async () => {
  const { stack, configDir } = await stackOn({ "datasets/help.yaml": HELP_DATASET });
  rewrite(configDir, "prompts/Helper.md", "Help.");
  rewrite(configDir, "datasets/help.yaml", HELP_DATASET.replace(/^target.*/, "target: { type: model, agent: Helper }"));
  expect(await stack.call("POST", "/config/versions/1/activate")).toMatchObject({
    status: 409,
    body: { detail: expect.stringMatching(/lacks Helper, which help needs/) },
  });
});

test("an edited price holds until the folder's price for that model changes", async () => {
  const listed = (a, b) => `openai/a: { input: ${a}, output: 1 }\nopenai/b: { input: ${b}, output: 1 }\n`;
  const { stack, configDir, get } = await stackOn({ "prices.yaml": listed(1, 1) });
  const price = { input: 7, output: 7 };
  for (const model of ["a", "b", "c/d"]) await stack.call("PUT", "/prices", { provider: "openai", model, price });

  rewrite(configDir, "prices.yaml", listed(1, 2));
  expect((await get("/config/drift")).prices).toMatchObject([
    { key: "openai/a", price, config_price: { input: 1 } },
    { model: "c/d", price, config_price: null },
  ]);
  const reset = async (model) => (await stack.call("DELETE", `/prices?provider=openai&model=${model}`)).body;
  expect(await reset("a")).toMatchObject({ price: { input: 1 }, edited: false });
  expect(await reset("c/d")).toMatchObject({ price: null, edited: false });
  expect((await get("/config/drift")).drifted).toBe(false);
  expect((await changesLogged(stack)).at(-1)).toMatchObject({
    action: "config.price_reset",
    details: { key: "openai/c/d", previous: price, price: null },
  });
});

test("a model in use without a price is unknown, and a price given later costs later runs", async () => {
  const { stack, configDir } = await reportStack(1);
  rewrite(configDir, "agents.yaml", "defaults: { provider: openai, model: house-1 }\n");
  const { prices } = (await stack.call("GET", "/prices")).body;
  expect(prices.find(({ model }) => model === "house-1")).toMatchObject({ price: null, edited: false });
  expect((await stack.run(ON_OPENAI)).results[0].cost_usd).toBeNull();

  await stack.call("PUT", "/prices", { provider: "openai", model: "house-1", price: { input: 2e6, output: 3e6 } });
  const [{ usage, cost_usd }] = (await stack.run(ON_OPENAI)).results;
  expect(cost_usd).toBeCloseTo(2 * usage.input_tokens + 3 * usage.output_tokens);

  const { providers } = (await stack.call("GET", "/providers")).body;
  expect(providers.find(({ name }) => name === "openai").models).toContain("house-1");
  const free = await stack.call("PUT", "/prices", { provider: "builtin", model: "x", price: { input: 1, output: 1 } });
  expect(free.status).toBe(422);
});

test("edits made at the same moment all hold", async () => {
  const { stack, configDir, get, save } = await stackOn({ "datasets/help.yaml": HELP_DATASET });
  await save(editPrompt({ system: "Edited." }));
  const checks = [{ name: "says", answer_contains: "x" }];
  rewrite(configDir, "prices.yaml", "openai/new: { input: 1, output: 1 }\n");
  const replies = await Promise.all([
    stack.call("POST", "/config/versions/2/activate"),
    ...[1, 2, 3, 4, 5].flatMap((n) => [
      stack.call("PUT", "/prices", { provider: "openai", model: `m${n}`, price: { input: n, output: n } }),
      stack.call("POST", "/datasets/help/case", { id: `c${n}`, prompt: `Question ${n}`, checks }),
    ]),
  ]);
  expect(replies.map(({ status }) => status)).toEqual(Array(11).fill(200));
  expect(await get("/config/drift")).toMatchObject({ active_version: 2, prices: { length: 5 } });
  expect((await get("/subagent-eval-articles?subagent=help")).total).toBe(6);
});

test("only an admin changes what everyone runs on", async () => {
  const { stack } = await stackOn();
  const api = createApi(stack.services, async () => ({ id: "pat", role: "operator" }));
  const send = async (method, path, body = {}) => {
    const init = { method, body: JSON.stringify(body), headers: { "content-type": "application/json" } };
    return (await api.request(`/api/evaluations${path}`, init)).status;
  };
  const posts = ["/config/push", "/config/texts", "/config/versions/1/activate", "/prunes"];
  for (const path of posts) expect(await send("POST", path)).toBe(403);
  for (const method of ["PUT", "DELETE"]) expect(await send(method, "/prices")).toBe(403);
  expect(await send("POST", "/config/versions", editPrompt({ system: "Mine." }))).toBe(200);
  expect((await changesLogged(stack)).at(-1)).toMatchObject({ action: "config.version_saved", caller: "pat" });
});
