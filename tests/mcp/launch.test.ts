import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { listAudit } from "../../shared/store/audit.ts";
import { connect, connectCold } from "../support/mcp.ts";
import { reportStack, reports, urlOf, writeReports } from "../support/reports.ts";
import { CONFIRMED, captureBaseline, obedient, WORSE_PROMPT } from "./loop.ts";

const CMDLINE = { subagent: "cmdline" };

async function setUp(count = 3, options = {}, person?) {
  const parts = await reportStack(count, options);
  return { ...parts, ...(await connect(parts.stack.url, "2.x", { person })) };
}

/** Every write but the hash of a plan that was shown. */
function watchWrites({ services: { table, bucket, queue } }) {
  const spies = [
    ...["put", "putAll", "putIfAbsent", "update", "delete"].map((method) => vi.spyOn(table, method)),
    ...["putText", "putDocument", "createRecord"].map((method) => vi.spyOn(bucket, method)),
    vi.spyOn(queue, "send"),
  ];
  return () => spies.flatMap((spy) => spy.mock.calls).filter(([item]) => !item.pk?.startsWith("SHOWN_PLAN#"));
}

test("a plan writes nothing, and approval does not carry over", async () => {
  const { stack, call, completed } = await setUp();
  const writes = watchWrites(stack);
  const request = { subagent: "CmdlineExtract", article_urls: [urlOf(0), "https://nowhere.example/x"], replicates: 2 };
  const plan = await call("run_subagent_eval", request);
  expect(plan).toMatchObject({
    launched: false,
    confirmation_required: true,
    subagent: "cmdline",
    agent_name: "CmdlineExtract",
    config_version: 1,
    run_label: "v1",
    provider: "builtin",
    is_local_provider: true,
    total_executions: 2,
    max_executions: 100,
    exceeds_cap: false,
    pacing: { mode: "auto" },
    counts: { ready: 2, no_fixture: 2 },
  });
  expect(plan.rows[1]).toMatchObject({ url: urlOf(0), replicate: 2, status: "ready", expected_count: 1 });
  await call("run_eval", WORSE_PROMPT);
  expect(writes()).toEqual([]);

  expect(await call("run_subagent_eval", { ...request, ...CONFIRMED })).toMatchObject({
    launched: true,
    initiated_by: "service:mcp",
    eval_record_ids: [1, 2],
    skipped: [1, 2].map((replicate) => ({ url: "https://nowhere.example/x", replicate, reason: "no_fixture" })),
  });
  expect(writes()).not.toEqual([]);
  expect((await completed("v1")).aggregate.completeness_notes).toEqual(["Subset run: 1/3"]);
  expect((await call("run_subagent_eval", request)).launched).toBe(false);
  expect((await call("list_eval_runs")).runs).toHaveLength(1);
});

test("a throttle is taken as given, zero too", async () => {
  const { call } = await setUp();
  const plan = (seconds) => call("run_subagent_eval", { ...CMDLINE, concurrency_throttle_seconds: seconds });
  expect(await plan(5)).toMatchObject({ pacing: { mode: "throttle", seconds: 5 }, dispatch_window_seconds: 10.4 });
  expect((await plan(null)).pacing).toEqual({ mode: "auto" });
  expect((await plan(0)).pacing).toEqual({ mode: "throttle", seconds: 0 });
});

test("over the cap there is an error beside the plan, and a confirmed call launches nothing", async () => {
  const { stack, call, whole } = await setUp(10);
  const writes = watchWrites(stack);
  const plan = await whole("run_subagent_eval", { ...CMDLINE, replicates: 50, ...CONFIRMED });
  expect(plan).toMatchObject({ launched: false, exceeds_cap: true, total_executions: 500 });
  expect(plan.error).toContain("MAX_EVAL_EXECUTIONS_PER_LAUNCH");
  expect(plan.rows).toHaveLength(500);
  expect(await call("run_eval", { replicates: 11, ...CONFIRMED })).toMatchObject({
    error: expect.stringContaining("110 executions"),
    plans: [{ exceeds_cap: true }],
  });
  expect(writes()).toEqual([]);
});

test("reading on in a launch's reply does not launch again", async () => {
  const { call, pages, whole } = await connectCold((await reportStack(1)).stack.services);
  const missing = Array.from({ length: 300 }, (_, n) => `https://nowhere.example/${n}`);
  const request = { ...CMDLINE, article_urls: [urlOf(0), ...missing] };
  const [plan] = await pages("run_subagent_eval", request);
  await call("run_subagent_eval", { ...request, ...CONFIRMED, cursor: plan.page.next_cursor });
  expect((await call("list_eval_runs")).runs).toEqual([]);

  const launched = await whole("run_subagent_eval", { ...request, ...CONFIRMED });
  expect([launched.launched, launched.rows.length, launched.skipped.length]).toEqual([true, 301, 300]);
  expect((await call("list_eval_runs")).runs).toHaveLength(1);
});

test.for(["decline", "cancel"])("when the person answers %s, nothing is written", async (answer) => {
  const person = vi.fn(() => answer);
  const { stack, call } = await setUp(3, {}, person);
  const writes = watchWrites(stack);
  await call("run_eval", WORSE_PROMPT);
  expect(person).not.toHaveBeenCalled();
  expect(await call("run_eval", { ...WORSE_PROMPT, ...CONFIRMED })).toMatchObject({ declined: true, launched: false });
  expect(person.mock.calls).toEqual([[expect.stringMatching(/cmdline: 3 executions on openai.*\$.*overridden/s)]]);
  expect(writes()).toEqual([]);
});

test("the person is asked again when the plan changes under their answer", async () => {
  const questions = [];
  const { call, configDir } = await setUp(3, {}, async (question) => {
    if (questions.push(question) === 1) await writeReports(configDir, reports(5));
    return "accept";
  });
  expect(await call("run_subagent_eval", { ...CMDLINE, ...CONFIRMED })).toMatchObject({ total_executions: 5 });
  expect(questions.map((question) => /\d+ executions/.exec(question)[0])).toEqual(["3 executions", "5 executions"]);
  expect((await call("list_eval_runs")).runs).toHaveLength(1);
});

test.for([
  ["run_subagent_eval", CMDLINE],
  ["run_eval", { datasets: ["cmdline"] }],
])("%s launches only the plan that it showed", async ([tool, request]) => {
  const { call, configDir, provider } = await setUp();
  expect(JSON.stringify(await call(tool, request))).toContain('"total_executions":3');

  await writeReports(configDir, reports(8));
  const afterCases = await call(tool, { ...request, ...CONFIRMED });
  expect(afterCases).toMatchObject({ launched: false, error: expect.stringContaining("review the new plan") });
  expect(JSON.stringify(afterCases)).toContain('"total_executions":8');

  await writeFile(join(configDir, "agents.yaml"), "defaults: { provider: openai }");
  expect((await call(tool, { ...request, ...CONFIRMED })).launched).toBe(false);
  expect((await call(tool, { ...request, ...CONFIRMED })).launched).toBe(false);
  expect([(await call("list_eval_runs")).runs, provider.calls]).toEqual([[], []]);

  await call(tool, request);
  expect((await call(tool, { ...request, ...CONFIRMED })).launched).toBe(true);
  await writeReports(configDir, reports(9));
  expect((await call(tool, { ...request, ...CONFIRMED })).launched).toBe(false);
});

test("naming the experiment only at the confirmation does not skip the plan's check", async () => {
  const { call, configDir } = await setUp();
  await call("run_eval", {});
  await writeReports(configDir, reports(8));
  expect((await call("run_eval", { experiment: "later", ...CONFIRMED })).launched).toBe(false);
});

test("an older client that declares elicitation is not left waiting for a question", async () => {
  const { stack } = await reportStack(1);
  const { call } = await connect(stack.url, "1.x", { person: () => "accept" });
  expect((await call("run_subagent_eval", { ...CMDLINE, ...CONFIRMED })).launched).toBe(true);
});

test("labels name a version's latest run, one replicate, a run or an experiment", async () => {
  const { call, completed } = await setUp();
  await call("run_eval", { experiment: "first", ...CONFIRMED });
  await call("run_subagent_eval", { ...CMDLINE, replicates: 2, ...CONFIRMED });
  await Promise.all([completed("run:1"), completed("run:2")]);
  const status = (run, more = {}) => call("get_subagent_eval_status", { run, ...more });

  expect(await status("v1", CMDLINE)).toMatchObject({
    schema_version: "mcp_subagent_eval_status_v1",
    run_ids: [2],
    config_version: 1,
    run_index: null,
    agent_name: "CmdlineExtract",
    progress: { total: 6 },
  });
  expect(await status("v1b")).toMatchObject({ run_index: 1, per_subagent: { cmdline: { progress: { total: 3 } } } });
  expect(await status(1)).toMatchObject({ run_ids: [2], note: expect.stringContaining("write run:1") });
  expect((await status("2")).run_ids).toEqual([2]);
  expect((await status("first")).run_ids).toEqual([1]);
  expect((await status("v1c")).error).toContain("replicate 3");
  expect((await status("v9")).error).toContain('Nothing is called "v9"');
});

test("a run is cancelled and resumed, each only once confirmed", async () => {
  const { stack, call, completed } = await setUp();
  await call("run_subagent_eval", { ...CMDLINE, concurrency_throttle_seconds: 60, ...CONFIRMED });
  expect(await call("cancel_eval_run", { run_id: 1 })).toMatchObject({ cancelled: false, confirmation_required: true });
  expect((await call("get_subagent_eval_status", { run: "v1" })).is_complete).toBe(false);
  expect((await call("cancel_eval_run", { run_id: 1, ...CONFIRMED })).cancelled).toBe(true);
  const { failed } = (await completed("v1")).progress;
  expect(failed).toBeGreaterThanOrEqual(2);

  expect((await call("resume_eval_run", { run_id: 1 })).resumed).toBe(0);
  expect((await call("resume_eval_run", { run_id: 1, ...CONFIRMED })).resumed).toBe(failed);
  expect((await call("get_subagent_eval_status", { run: "v1" })).is_complete).toBe(false);
  expect((await listAudit(stack.services, { limit: 2 })).map(({ action }) => action)).toEqual([
    "evaluation.run_resumed",
    "evaluation.run_cancelled",
  ]);
});

test("a gated override is confirmed and decided by the server, and the active version stays", async () => {
  const { stack, call, until, completed } = await setUp(3, { reply: obedient });
  const gated = { ...WORSE_PROMPT, gate: true, ...CONFIRMED };
  expect((await call("run_eval", gated)).error).toContain("baseline");
  await call("run_eval", { provider: "openai", experiment: "base", replicates: 3, ...CONFIRMED });
  await completed("base");
  await captureBaseline(stack, "base");

  const { gate_id, confirmation, runs } = await call("run_eval", gated);
  expect(confirmation.budget).toBeGreaterThan(0);
  const { report } = await until("get_eval_gate", { gate_id }, ({ state }) => state === "decided");
  expect(report.gate).toMatchObject({ exit_code: 1, reasons: [{ kind: "regression", case_id: urlOf(1) }] });
  expect((await call("get_eval_verdict", { candidate: runs[0].label })).counts.regression).toBe(1);
  expect((await call("list_config_versions", { dataset: "cmdline" })).versions).toMatchObject([
    { version: 3, active: false, figures: { raw_mae: 1 / 3 } },
    { version: 2, active: false, figures: { raw_mae: 0 } },
    { version: 1, active: true },
  ]);
  const { agents } = await call("get_config_version", { config_version: 3, dataset: "cmdline" });
  expect(Object.values(agents)).toMatchObject([{ prompt: { system: "Skip report 1." } }]);

  const slow = await call("run_eval", { ...gated, throttle_seconds: 60 });
  expect((await call("cancel_eval_gate", { gate_id: slow.gate_id, ...CONFIRMED })).cancelled).toBe(true);
  const ended = await until("get_eval_gate", { gate_id: slow.gate_id }, ({ state }) => state === "decided");
  expect(ended).toMatchObject({ report: { gate: { exit_code: 3 } }, confirmation_runs: [] });
});

test("while the config folder is broken, launches say why and history can still be read", async () => {
  const { call, configDir } = await setUp(1);
  await writeFile(join(configDir, "eval_articles.yaml"), "subagents: [");
  expect((await call("run_subagent_eval", CMDLINE)).error).toContain("eval_articles.yaml");
  expect((await call("list_eval_runs")).runs).toEqual([]);
});
