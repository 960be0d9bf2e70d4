import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { launchGated } from "../../shared/gates/launch.ts";
import { abandonGate, advanceGate } from "../../shared/gates/task.ts";
import { LaunchRequest } from "../../shared/runs/launch-request.ts";
import { itemsReply, ON_OPENAI, reportNumberOf, reportStack, rightAnswer, urlOf } from "../support/reports.ts";
import { assistantStack, captureRun, caseOf, decisionOf, outcomesOf, runGate } from "./support.ts";

const breaking = (broken) => (id) => (id === broken ? "no" : "yes");
const onModel = (model) => ({ overrides: { provider: "openai", model } });

test("an HTTP target's improvement, regression, gap and flake are each told apart", async () => {
  const grade = (text) => Number(/quality ([\d.]+)/.exec(text)?.[1] ?? 0.9);
  const { stack, calls, behave } = await assistantStack(["lifted", "broken", "gap", "flaky", "steady"], { grade });
  const toolError = { answer: "yes", tool_calls: [{ name: "create", error: "HTTP 429" }] };
  const usual = (id, { nth }) => (id === "gap" ? "yes, quality 0.1" : id === "flaky" && nth === 1 ? toolError : "yes");
  behave((id, call) => (id === "lifted" ? "yes, quality 0.62" : usual(id, call)));
  await captureRun(stack, { revision: "before" });

  behave((id, call) => ({ lifted: "yes, quality 0.85", broken: "I could describe it" })[id] ?? usual(id, call));
  const { report, confirmation_runs } = await runGate(stack, { revision: "after" });

  expect(outcomesOf(report.verdict)).toEqual({
    lifted: "improvement",
    broken: "regression",
    gap: "gap",
    flaky: "flake",
    steady: "unchanged",
  });
  expect(report.gate).toMatchObject({ exit_code: 1, reasons: [{ kind: "regression", case_id: "broken" }] });
  expect(report.verdict.cases[0]).toMatchObject({ confirmed: true, lost: ["says"], baseline: { execution_ids: [] } });
  expect(report.verdict.config_changes).toMatchObject([{ field: "revision", baseline: "before", candidate: "after" }]);
  expect(calls.filter(({ body }) => body.case_id === "broken")).toHaveLength(5);
  expect(calls).toHaveLength(9);
  expect(confirmation_runs.map(({ config_version }) => config_version)).toEqual([3, 3]);
  const { aggregates } = (await stack.call("GET", "/subagent-eval-aggregate?subagent=help")).body;
  expect(aggregates[0].coverage.executions.total).toBe(5);
});

test("an unchanged flaky agent passes, though its baseline happened never to fail", async () => {
  const { stack, behave } = await assistantStack(["a", "b", "c"]);
  await captureRun(stack);
  behave((id, { nth }) => (nth <= { a: 1, b: 3, c: 0 }[id] ? "no" : "yes"));
  const { report } = await runGate(stack, { reuse: true });
  expect(outcomesOf(report.verdict)).toEqual({ a: "flake", b: "flake", c: "unchanged" });
  expect(report.gate).toMatchObject({ exit_code: 0, confirmation_replicates: 6 });
});

test("a subset, a new skip and an infrastructure failure are missing evidence", async () => {
  const { stack, behave } = await assistantStack(["a", "b", "c"]);
  await captureRun(stack);
  const missing = async (request) => {
    const { gate } = (await runGate(stack, request)).report;
    return [gate.exit_code, ...gate.reasons.map(({ kind, case_id }) => `${kind} ${case_id}`)];
  };
  expect(await missing({ cases: ["a", "b"] })).toEqual([3, "missing c"]);
  behave((id) => ({ a: { skipped: "no index" }, b: { status: 404 } })[id] ?? "yes");
  expect(await missing()).toEqual([3, "missing a", "missing b"]);
});

test("choosing one dataset's cases does not excuse another, and emptying one is reported", async () => {
  const { stack, configDir } = await assistantStack(["a"]);
  const help = JSON.parse(readFileSync(join(configDir, "datasets/help.yaml"), "utf8"));
  const setOther = (cases) => writeFileSync(join(configDir, "datasets/other.yaml"), JSON.stringify({ ...help, cases }));
  setOther([caseOf("b")]);
  await captureRun(stack);

  const unrun = { exit_code: 3, reasons: [{ kind: "missing", dataset: "other", case_id: null }] };
  expect((await runGate(stack, { cases: ["a"] })).report.gate).toMatchObject(unrun);
  expect((await runGate(stack, { datasets: ["help", "OTHER"], cases: ["a"] })).report.gate).toMatchObject(unrun);
  expect((await runGate(stack, { datasets: ["help"] })).report.gate.exit_code).toBe(0);

  setOther([]);
  const { gate, verdict } = (await runGate(stack)).report;
  expect([gate.exit_code, verdict.warnings]).toEqual([0, [expect.stringMatching(/^other: .* left the dataset: b\. /)]]);
});

test("new, edited and removed cases are reported and pass", async () => {
  const { stack, setCases } = await assistantStack(["kept", "edited", "removed"]);
  await captureRun(stack);
  setCases([caseOf("kept"), { ...caseOf("edited"), prompt: "Something else?" }, caseOf("new")]);
  const { gate, verdict } = (await runGate(stack)).report;
  expect(gate.exit_code).toBe(0);
  expect(outcomesOf(verdict)).toEqual({ kept: "unchanged", edited: "not_comparable", new: "not_comparable" });
  expect(verdict.warnings).toEqual([expect.stringMatching(/left the dataset: removed\. /)]);
});

test("with no baseline it refuses before any call", async () => {
  const { stack, calls } = await assistantStack(["a"]);
  const { status, body } = await stack.call("POST", "/gates", {});
  expect([status, body.detail]).toEqual([404, expect.stringContaining("baseline capture")]);
  expect((await stack.call("POST", "/gates", { baseline: "not gzip" })).status).toBe(422);
  expect((await stack.call("GET", "/runs")).body.runs).toEqual([]);
  expect(calls).toEqual([]);
});

test("a thin baseline's own config is run again, and shows the case to be flaky there too", async () => {
  const seen = [];
  const reply = (call) => {
    if (reportNumberOf(call) !== 0) return rightAnswer(call);
    seen.push(call.model);
    return seen.length === 1 ? rightAnswer(call) : itemsReply("dir");
  };
  const { stack } = await reportStack(2, { reply });
  await captureRun(stack, { ...onModel("old"), replicates: 1 });
  const { report } = await runGate(stack, onModel("new"));
  expect(seen.toSorted()).toEqual(["new", "new", "new", "old", "old", "old"]);
  expect([report.gate.exit_code, outcomesOf(report.verdict)[urlOf(0)]]).toEqual([0, "flake"]);
});

test("a provider's drift under an unchanged config fails even against a thin baseline", async () => {
  const { stack, provider } = await reportStack(2);
  await captureRun(stack, { ...ON_OPENAI, replicates: 1 });
  provider.replyWith((call) => (reportNumberOf(call) === 0 ? itemsReply("dir") : rightAnswer(call)));
  const { report } = await runGate(stack, ON_OPENAI);
  expect(report.gate).toMatchObject({ exit_code: 1, confirmation_replicates: 4 });
});

test("repeated requests, repeated tasks and a failure at every write still make one set of calls", async () => {
  const { stack, calls, behave } = await assistantStack(["a", "b"]);
  await captureRun(stack);
  behave(breaking("a"));
  const { services } = stack;
  const send = vi.spyOn(services.queue, "send");
  const request = LaunchRequest.parse({ idempotency_key: "once" });
  const options = { caller: "local", initiatedBy: "test", onDecided: { kind: "rescore", id: "help" } };
  const [first, second] = await Promise.all([1, 2].map(() => launchGated(services, request, options)));
  expect(second.runs.map(({ id }) => id)).toEqual(first.runs.map(({ id }) => id));
  await expect(launchGated(services, { ...request, replicates: 2 }, options)).rejects.toThrow(/different request/);

  const table = new Proxy(services.table, {
    get: (real, name) => (key, change) =>
      name === "update" && key.pk.startsWith("GATE#") ? Promise.reject(new Error("crash")) : real[name](key, change),
  });
  const crashes = setInterval(() => advanceGate({ ...services, table }, first.id).catch(() => {}), 10);
  const { report } = await decisionOf(stack, first.id).finally(() => clearInterval(crashes));
  await advanceGate(services, first.id);

  expect(report.gate).toMatchObject({ exit_code: 1, confirmation_replicates: 4 });
  expect(calls).toHaveLength(6);
  expect(send).toHaveBeenCalledWith(options.onDecided);
});

test("confirmations draw on the launch's cost cap", async () => {
  const usage = { input: 1000, output: 8000 };
  const { stack, provider } = await reportStack(1);
  await captureRun(stack, onModel("gpt-4.1-mini"));
  provider.replyWith(() => ({ text: itemsReply("dir"), usage }));
  const { report, confirmation_runs } = await runGate(stack, { ...onModel("gpt-4.1-mini"), max_cost_usd: 0.035 });
  expect(confirmation_runs.at(-1).halt.reason).toBe("cost_cap");
  expect(report.gate).toMatchObject({ exit_code: 3, reasons: [{ kind: "unconfirmed" }] });
});

test("a gate whose task is dead-lettered says so, and stops its runs", async () => {
  const { stack } = await assistantStack(["a", "b"]);
  await captureRun(stack);
  const post = () => stack.call("POST", "/gates", { throttle_seconds: 60 }, { "idempotency-key": "once" });
  const { id, runs } = (await post()).body;
  expect((await post()).body.id).toBe(id);
  await abandonGate(stack.services, id);
  expect(await decisionOf(stack, id)).toMatchObject({ state: "failed", report: null });
  expect((await stack.report(runs)).runs[0].halt.reason).toBe("cancelled");
});
