import { readFile, realpath } from "node:fs/promises";
import { afterAll, expect, test, vi } from "vitest";
import { createMcp } from "../../functions/mcp/app.ts";
import { TOOLS } from "../../functions/mcp/tools/index.ts";
import { UnauthenticatedError } from "../../shared/access/caller.ts";
import { connect, connectCold } from "../support/mcp.ts";
import { openStack } from "../support/stack.ts";
import { CONFIRMED } from "./loop.ts";

const stack = await openStack();
afterAll(() => stack.stop());

const appFor = (role) => createMcp(stack.services, async () => ({ id: "ada", role }));

function post(app, method: string, params = {}, headers = {}) {
  return app.request("/mcp", {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
  });
}

test.for(["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])("%s is served, with no session", async (version) => {
  const params = { protocolVersion: version, capabilities: {}, clientInfo: { name: "test", version: "1" } };
  const response = await post(appFor("viewer"), "initialize", params);
  expect(await response.text()).toContain(`"protocolVersion":"${version}"`);
  expect(response.headers.has("mcp-session-id")).toBe(false);
});

test("a foreign Origin is 403, nobody 401, and a stream 405", async () => {
  const app = appFor("admin");
  for (const origin of ["https://other.example", "null", "http://localhost:1"]) {
    expect((await post(app, "ping", {}, { origin })).status).toBe(403);
  }
  expect((await post(app, "ping", {}, { origin: "http://localhost" })).status).toBe(200);
  expect((await app.request("/mcp")).status).toBe(405);

  const closed = createMcp(stack.services, () => Promise.reject(new UnauthenticatedError("Sign in")));
  const refusal = await post(closed, "tools/list");
  expect([refusal.status, refusal.headers.get("www-authenticate")]).toEqual([401, "Bearer"]);
});

test("a viewer may use exactly the tools that only read, and every other takes a confirmation", async () => {
  const { call, tools } = await connectCold(stack.services, "viewer");
  expect(tools).toHaveLength(TOOLS.length);
  for (const { name, annotations, inputSchema } of tools) {
    const { error = "" } = await call(name);
    expect([name, error.includes("needs the operator role")]).toEqual([name, !annotations.readOnlyHint]);
    expect("confirmed_by_user" in inputSchema.properties).toBe(!annotations.readOnlyHint);
  }
});

test("bad arguments are named, with the fix", async () => {
  const { call, client } = await connect(stack.url, "1.x");
  const errorOf = async (args, name = "run_subagent_eval") => (await call(name, args)).error;
  expect(await errorOf({})).toMatch(/^subagent: name a dataset/);
  expect(await errorOf({ subagent: "nope" })).toMatch(/Unknown dataset "nope"; use one of .*cmdline/);
  expect(await errorOf({ subagent: "x".repeat(100_000) })).toMatch(/^Unknown dataset/);
  expect(await errorOf({ subagent: "cmdline", replicates: 51 })).toBe("replicates: give a whole number from 1 to 50");
  expect(await errorOf({ subagent: "cmdline", concurrency_throttle_seconds: 61 })).toContain("0 to 60");
  expect(await errorOf({ subagent: "cmdline", article_urls: [] })).toMatch(/^article_urls: /);
  expect(await errorOf({ subagent: "cmdline", confirmed_by_user: "false" })).toMatch(/^confirmed_by_user: /);
  expect(await errorOf({ subagent: "cmdline", urls: [] })).toMatch(/^urls: no such argument; use .*article_urls/);
  expect(await errorOf({ datasets: ["cmdline"], prompt_overrides: { other: "x" } }, "run_eval")).toContain("other");
  expect(await errorOf({ execution_id: 999 }, "get_eval_bundle")).toBe("There is no execution 999");
  expect(await errorOf({ execution_id: 1e15 }, "get_eval_bundle")).toMatch(/execution/);
  await expect(client.callTool({ name: "nope" })).rejects.toThrow("no such tool");
});

test("a fault of ours goes to the log, and not to the caller", async () => {
  const { call } = await connect(stack.url, "2.x");
  vi.spyOn(stack.services.queue, "assertAnswers").mockRejectedValueOnce(new Error("inner detail"));
  expect(await call("run_subagent_eval", { subagent: "cmdline", ...CONFIRMED })).toEqual({
    error: "The server failed; see its log",
  });
  expect(stack.warnings.join()).toContain("inner detail");
});

test("extractors and an assistant run together, and the assistant's cases can be diagnosed too", async () => {
  const { call, whole, completed } = await connect(stack.url, "2.x");
  await call("run_eval", { datasets: ["cmdline", "docs-assistant"], experiment: "both", ...CONFIRMED });
  const { subagent, progress, per_subagent } = await completed("both");
  expect([subagent, Object.keys(per_subagent).sort()]).toEqual([null, ["cmdline", "docs-assistant"]]);
  expect(progress.total).toBe(per_subagent.cmdline.progress.total + per_subagent["docs-assistant"].progress.total);

  const [{ execution_id, agent_name }] = (await call("list_eval_results", { run: "both", subagent: "docs-assistant" }))
    .results;
  const { bundle } = await whole("get_eval_diagnosis_context", { execution_id, agent_name });
  expect(bundle.assistant_context.output.answer).toEqual(expect.any(String));
  expect(Object.keys((await whole("get_config_version")).agents)).toContain("CmdlineExtract");
});

test("the manual lists every tool with its role, and the skill is one file that names only real tools", async () => {
  const manual = await readFile("docs/mcp.md", "utf8");
  const rows = [...manual.matchAll(/^\| `(\w+)` \| (viewer|operator) \|/gm)].map(([, name, role]) => ({ name, role }));
  expect(rows).toEqual(TOOLS.map(({ name, role }) => ({ name, role })));

  const path = "skills/plumbline-eval-diagnosis/SKILL.md";
  expect(await realpath(`.claude/${path}`)).toBe(await realpath(`.agents/${path}`));
  const named = (await readFile(`.agents/${path}`, "utf8")).match(/(?<=`)(get|list|save|run|resume|audit)_\w+/g);
  expect(TOOLS.map(({ name }) => name)).toEqual(expect.arrayContaining(named));
});
