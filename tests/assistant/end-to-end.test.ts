import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { folderWith } from "../config-files/folders.ts";
import { startLoopbackProvider } from "../support/loopback-provider.ts";
import { startLoopbackTarget } from "../support/loopback-target.ts";
import { testStack } from "../support/stack.ts";

const FILE = "datasets/help.yaml";
const judge = { provider: "openai", model: "gpt-4.1-mini" };
const caseOf = (id, fields = {}) => ({
  id,
  prompt: `About ${id}?`,
  checks: [{ name: "says", answer_contains: "yes" }],
  ...fields,
});
const byCase = ({ results }) => Object.fromEntries(results.map((result) => [result.case_id, result]));

async function setUp({ agent = () => ({ answer: "yes" }), model, target, ids = ["a"], files, ...fields }) {
  const server = await startLoopbackTarget(agent);
  const provider = await startLoopbackProvider({ reply: model });
  onTestFinished(provider.close);
  const http = { type: "http", url: server.url, ...target };
  const dataset = { target: target?.type ? target : http, cases: ids.map((id) => caseOf(id)), ...fields };
  const configDir = folderWith({ [FILE]: JSON.stringify(dataset), ...files });
  const env = { ...provider.env, AGENT_KEY: "agent-secret-1234", RETRY_DEADLINE_SECONDS: "1" };
  const stack = await testStack({ configDir, env });
  const edit = (changes) => writeFileSync(join(configDir, FILE), JSON.stringify({ ...dataset, ...changes }));
  return { stack, calls: server.calls, modelCalls: provider.calls, provider, edit };
}

test("a target gets the case, overrides and secret, and its usage is priced", async () => {
  const usage = { model: "gpt-4.1-mini", input_tokens: 1000, output_tokens: 500 };
  const { stack, calls } = await setUp({
    agent: ({ body }) => ({ answer: "yes", usage: body.case_id === "priced" ? usage : null }),
    target: { auth: { secret_env: "AGENT_KEY" } },
    cases: [
      caseOf("priced", { input: { plan: "free" }, reference_answer: "Not for the target" }),
      caseOf("unpriced", { checks: [{ name: "cheap", max_cost_usd: 1 }] }),
    ],
  });
  const overrides = { model: "small", prompts: { router: { system: "Be brief." }, cmdline: { system: "Ours too." } } };
  const { priced, unpriced } = byCase(await stack.run({ overrides }));

  const { body, headers } = calls.find((call) => call.body.case_id === "priced");
  expect(body).toEqual({
    case_id: "priced",
    prompt: "About priced?",
    input: { plan: "free" },
    model: "small",
    prompt_overrides: { router: "Be brief.", cmdline: "Ours too." },
  });
  expect(headers.authorization).toBe("Bearer agent-secret-1234");
  expect(priced).toMatchObject({ status: "completed", checklist: 1, passed: 1, answer_quality: null });
  expect(priced.cost_usd).toBeCloseTo(0.0012, 9);
  expect(unpriced).toMatchObject({ cost_usd: null, checklist: 0, passed: 0 });
});

test("an empty answer still costs what the target says", async () => {
  const { stack } = await setUp({ agent: () => ({ answer: "", usage: { cost_usd: 0.25 } }) });
  const { results, aggregates } = await stack.run({});
  expect(results).toMatchObject([{ failure_reason: "empty" }]);
  expect(aggregates[0].target.list_cost_usd).toBe(0.25);
});

test("a reply is reused only under its own revision, and an edited check needs no call", async () => {
  const { stack, calls, edit } = await setUp({});
  const { runs } = await stack.run({ revision: "one" });
  expect(byCase(await stack.run({ revision: "one", reuse: true })).a).toMatchObject({ reused: true, passed: 1 });
  expect(byCase(await stack.run({ revision: "two", reuse: true })).a.reused).toBe(false);

  edit({ cases: [caseOf("a", { checks: [{ name: "says", answer_matches: "^no" }] })] });
  await stack.call("POST", "/plan", {});
  expect(byCase(await stack.report(runs)).a).toMatchObject({ passed: 0, stale: false });
  expect(calls).toHaveLength(2);
});

test("skips, timeouts and broken replies are never scores, and a 429 is waited out", async () => {
  const replies = {
    skipped: () => ({ skipped: "no knowledge base" }),
    slow: () => "hang",
    broken: () => ({ answer: "yes", tool_calls: [{ tool: "search" }] }),
    busy: (nth) => (nth === 1 ? { status: 429, headers: { "retry-after-ms": "400" } } : { answer: "yes" }),
  };
  const { stack, calls } = await setUp({
    agent: ({ body, nth }) => replies[body.case_id](nth),
    target: { timeout_seconds: 0.5 },
    ids: Object.keys(replies),
  });
  const report = await stack.run({});
  const { skipped, slow, broken, busy } = byCase(report);

  expect(skipped).toMatchObject({ status: "skipped", skip_reason: "no knowledge base", passed: null });
  expect(slow).toMatchObject({ failure_reason: "hung", failure_kind: "model", passed: null });
  expect(broken).toMatchObject({ failure_reason: "unparseable", passed: null });
  expect(broken.error_message).toContain("tool_calls.0.name");
  expect(busy).toMatchObject({ status: "completed", passed: 1 });
  const [first, second] = calls.filter(({ body }) => body.case_id === "busy");
  expect(second.arrivedAt - first.arrivedAt).toBeGreaterThanOrEqual(400);
  expect(report.aggregates[0]).toMatchObject({
    mean_checklist: 1,
    coverage: { cases: { scored: 1, skipped: 1, failed_infrastructure: 0, failed_model: 2 } },
  });
});

test("a judge's faults leave cases ungraded, and its retry does not run the agent again", async () => {
  const grade = '{"score": 0.6, "explanation": "Thin."}';
  const script = {
    good: [grade],
    retried: [{ fault: "drop" }, grade],
    prose: ["A fine answer."],
    cut: [{ text: '{"score": 1}', finish: "length" }],
  };
  const { stack, calls, modelCalls, edit } = await setUp({
    agent: () => ({ answer: "yes", tool_calls: [{ name: "search", result: "a retrieved chunk" }] }),
    model: ({ text }) => script[/About (\w+)/.exec(text)[1]].shift(),
    cases: Object.keys(script).map((id) => caseOf(id, { reference_answer: "Indeed so" })),
    judge,
  });
  const report = await stack.run({});
  const { good, retried, prose, cut } = byCase(report);

  expect(good).toMatchObject({ answer_quality: 0.6, answer_quality_explanation: "Thin.", target: { usage: null } });
  expect(good.judge.list_cost_usd).toBeGreaterThan(0);
  expect(retried).toMatchObject({ answer_quality: 0.6, attempts: 3 });
  for (const result of [prose, cut])
    expect(result).toMatchObject({ status: "completed", passed: 1, answer_quality: null });
  expect(report.aggregates[0]).toMatchObject({ mean_answer_quality: 0.6, coverage: { cases: { ungraded: 2 } } });
  expect(calls).toHaveLength(4);
  expect(modelCalls[0].text).toMatch(/Indeed so[\s\S]*a retrieved chunk/);

  edit({ cases: [caseOf("good", { reference_answer: "Not at all" })] });
  await stack.call("POST", "/plan", {});
  expect(byCase(await stack.report(report.runs)).good).toMatchObject({ stale: true, answer_quality: null });
});

test("after a judge's key is refused, resume judges the answer that was already given", async () => {
  const { stack, calls, provider } = await setUp({ model: () => ({ fault: "bad_key" }), judge });
  const report = await stack.run({});
  expect(byCase(report).a).toMatchObject({ failure_reason: "auth_failed", passed: null });

  provider.replyWith(() => '{"score": 1, "explanation": "Right."}');
  await stack.call("POST", `/runs/${report.runs[0].id}/resume`, {});
  expect(byCase(await stack.report(report.runs)).a).toMatchObject({ passed: 1, answer_quality: 1 });
  expect(calls).toHaveLength(1);
});

test("a model target answers with its agent's prompt, and builtin can neither answer nor judge", async () => {
  const target = { type: "model", agent: "Helper" };
  const files = { "prompts/Helper.md": "Answer in one word." };
  const { stack, modelCalls, edit } = await setUp({ target, files, model: () => "Yes." });
  const refusal = async (request) => (await stack.call("POST", "/runs", request)).body.detail;
  expect(await refusal({})).toMatch(/builtin only extracts, and cannot answer; .*--provider/);

  const overrides = { provider: "anthropic" };
  expect(byCase(await stack.run({ overrides })).a.passed).toBe(1);
  expect(modelCalls.map(({ text }) => text)).toEqual(["Answer in one word.\nAbout a?"]);

  edit({ judge: { provider: "builtin" } });
  expect(await refusal({ overrides })).toMatch(/cannot judge; set judge.provider in datasets\/help.yaml/);
});
