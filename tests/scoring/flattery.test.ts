import { expect, test } from "vitest";
import { reportText } from "../../cli/run-text.ts";
import { assistantStack, captureRun, outcomesOf, runGate } from "../gates/support.ts";
import { buildCase, buildCases, startAgentStack, YES } from "../support/agent-stack.ts";
import { connect } from "../support/mcp.ts";
import { itemsReply, ON_OPENAI, reportStack } from "../support/reports.ts";

const TOOL_ERROR = { tool_calls: [{ name: "search", error: "busy" }] };
const findRow = (text, id) => text.split("\n").find((line) => line.includes(` ${id} `));

test("the tool-error check counts only when it fails, or when the case sets max_tool_errors", async () => {
  const cases = [buildCase("wrong"), buildCase("errs"), buildCase("set", { max_tool_errors: 0 }), buildCase("right")];
  const { stack, setReply } = await startAgentStack({ cases });
  setReply(
    (id) => ({ wrong: { answer: "no" }, errs: { ...YES, ...TOOL_ERROR }, set: { answer: "no" }, right: YES })[id],
  );
  const { results } = await stack.run({});
  expect(results.map(({ checklist, checks }) => [checklist, checks.length])).toEqual([
    [0, 1],
    [0.5, 2],
    [0.5, 2],
    [1, 1],
  ]);
});

async function startJudgedStack() {
  const grade = (text) => (text.includes("badly") ? 0 : text.includes("oddly") ? "none" : 1);
  const parts = await assistantStack([], { grade });
  const judgeOnly = ["good", "bad", "odd"].map((id) => buildCase(id, { checks: [] }));
  parts.setCases([...judgeOnly, buildCase("checked")]);
  parts.behave((id) => ({ good: "yes", odd: "yes, oddly" })[id] ?? "yes, badly");
  return parts;
}

test("with no checks `passed` follows the judge, and no view ticks a case that its judge failed", async () => {
  const { stack } = await startJudgedStack();
  const report = await stack.run({});
  expect(report.results.map(({ checklist, passed, correct }) => [checklist, passed, correct])).toEqual([
    [null, 1, true],
    [null, 0, false],
    [null, null, null],
    [1, 1, false],
  ]);

  const text = reportText(report);
  expect(["good", "bad", "odd", "checked"].map((id) => findRow(text, id).split("│").at(-2).trim())).toEqual([
    "✓",
    "✗ judge",
    "ungraded",
    "✗ judge",
  ]);
  const { rows } = (await stack.call("GET", "/matrix?subagent=help&show=imperfect")).body;
  expect(rows.map(({ case_id }) => case_id)).toEqual(["bad", "checked"]);
  const { call } = await connect(stack.url, "2.x");
  const faults = await call("list_eval_results", { run: "run:1", only_faults: true });
  expect(faults.results.map(({ case_id }) => case_id)).toEqual(["bad", "odd", "checked"]);
  expect((await call("get_subagent_eval_status", { run: "run:1" })).metrics.accuracy).toBeCloseTo(1 / 3);
});

test("a judge-only case regresses on a tool error, and is missing evidence when ungraded", async () => {
  const { stack, setCases, behave } = await startJudgedStack();
  setCases(["a", "b"].map((id) => buildCase(id, { checks: [] })));
  behave(() => "yes");
  await captureRun(stack);
  behave((id) => (id === "a" ? { ...YES, ...TOOL_ERROR } : "yes, oddly"));
  const { gate, verdict } = (await runGate(stack)).report;
  expect(gate.reasons.map(({ kind, case_id }) => [kind, case_id])).toEqual([
    ["regression", "a"],
    ["missing", "b"],
  ]);
  expect(verdict.cases[0]).toMatchObject({ lost: ["tool_errors_within_budget"], candidate_score: 0 });
});

test("the right number of wrong items shows them beside the count's badge", async () => {
  const { stack } = await reportStack(1, { reply: () => itemsReply("dir") });
  const report = await stack.run(ON_OPENAI);
  expect(report.results).toMatchObject([{ badge: "exact", correct: false }]);
  expect(report.aggregates[0].item_distribution).toEqual({ all: 0, partly: 0, none: 1 });
  expect(reportText(report)).toContain("✓ count, ✗ items: 1 missed, 1 extra");
});

test("failures that spare every case one replicate make the total worse on every interface", async () => {
  const { stack, setReply } = await startAgentStack({ cases: buildCases(10) });
  await captureRun(stack);
  setReply((_id, { nth }) => (nth === 3 ? YES : { answer: "" }));
  await stack.run({ experiment: "cut", revision: "cut", replicates: 3 });

  const verdict = (await stack.call("GET", "/verdict?baseline=baseline&candidate=cut")).body;
  expect(verdict.overall).toMatchObject({ candidate: 1, reading: "worse" });
  expect(verdict.datasets[0].difference.reading).toBe("worse");
  expect(verdict.failure_rates.candidate).toEqual({ failed: 20, total: 30 });
  const { overall } = (await stack.call("GET", "/experiment?name=cut")).body;
  expect(overall).toMatchObject({ failed_executions: 20, baseline: { difference: { reading: "worse" } } });
});

test.each([4, 10])("an agent that answers 500 to two calls in three fails a gate of %i cases", async (caseCount) => {
  const { stack, agent, setReply } = await startAgentStack({ cases: buildCases(caseCount) });
  await captureRun(stack);
  setReply(() => (agent.calls.length % 3 === 0 ? YES : { status: 500 }));
  const { report } = await runGate(stack);
  expect(report.gate.exit_code).toBe(1);
  expect(Object.values(outcomesOf(report.verdict))).toContain("flake");
});

test("a target that stops reporting a check leaves evidence missing, and is no improvement", async () => {
  const { stack, setReply } = await startAgentStack({ cases: buildCases(2) });
  setReply((id) => ({ ...YES, checks: [{ name: "row-saved", passed: id === "c0" }] }));
  await captureRun(stack);
  setReply(() => YES);
  const { gate, verdict } = (await runGate(stack)).report;
  expect([gate.exit_code, verdict.counts.not_comparable]).toEqual([3, 2]);
});
