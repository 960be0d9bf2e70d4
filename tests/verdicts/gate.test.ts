import * as fc from "fast-check";
import { expect, test } from "vitest";
import { planConfirmation } from "../../shared/verdicts/confirmation.ts";
import { GateStep, stepGate } from "../../shared/verdicts/gate.ts";
import { headline } from "../../shared/verdicts/reports/wording.ts";
import { answered, failed, skipped } from "../scoring/results.ts";
import { driveGate, labels } from "./drive-gate.ts";

const passes = (id) => answered(id, true);
const fails = (id) => answered(id, false);
const refuses = (id) => failed(id, "refused");
const throttled = (id) => failed(id, "throttled");

/** Case 0 goes through `agents` in turn and stays with the last; every other case passes. */
function caseZero(...agents) {
  return (id) => (id === "0" ? (agents.length > 1 ? agents.shift() : agents[0])(id) : passes(id));
}

function step(baseline, candidate, exhausted = false) {
  const sides = { baseline: { results: baseline }, candidate: { results: candidate } };
  const datasets = [{ name: "set", agent: null, canRerunBaseline: false, ...sides }];
  return GateStep.parse(stepGate({ labels, datasets, exhausted }));
}

test("an identical run passes with no further call, known gaps and all", () => {
  const agent = (id) => ([fails, refuses, skipped][Number(id)] ?? passes)(id);
  const { gate, rounds } = driveGate({
    cases: 10,
    baseline: agent,
    candidate: agent,
    baselineReplicates: 1,
    canRerunBaseline: true,
  });
  expect(gate).toMatchObject({ exit_code: 0, reasons: [] });
  expect(rounds).toEqual([]);
});

test("one broken case in ten is confirmed in two rounds, whose replicates stay out of the total", () => {
  const { gate, verdict, rounds } = driveGate({ cases: 10, baseline: passes, candidate: caseZero(fails) });
  const twoMore = [{ side: "candidate", dataset: "set", case_id: "0", count: 2 }];
  expect(rounds).toEqual([twoMore, twoMore]);
  expect(gate).toMatchObject({ exit_code: 1, reasons: [{ kind: "regression", case_id: "0" }] });
  expect(verdict.cases[0]).toMatchObject({ confirmed: true, lost: ["works"] });
  expect(verdict.datasets[0].coverage.candidate.executions.total).toBe(10);
});

test("a case that recovers is a flake, and the total keeps its first result", () => {
  const { gate, verdict } = driveGate({ cases: 10, baseline: passes, candidate: caseZero(fails, fails, passes) });
  expect(gate).toMatchObject({ exit_code: 0, confirmation_replicates: 2 });
  expect(verdict.cases[0]).toMatchObject({ outcome: "flake", newly_flaky: true });
  expect(verdict.overall.delta).toBe(-0.1);
});

test("a change that breaks any number of cases fails, within the budget and in two rounds of confirming", async () => {
  const size = fc.integer({ min: 1, max: 60 });
  const property = fc.property(
    size,
    size,
    fc.constantFrom(fails, refuses),
    fc.constantFrom(1, 3),
    (cases, broken, breaks, baselineReplicates) => {
      const candidate = (id) => (Number(id) < broken ? breaks(id) : passes(id));
      const { gate, rounds } = driveGate({
        cases,
        baseline: passes,
        candidate,
        baselineReplicates,
        canRerunBaseline: true,
      });
      expect(gate.exit_code).toBe(1);
      expect(gate.reasons.map(({ kind }) => kind)).toContain("regression");
      expect(gate.confirmation_replicates).toBeLessThanOrEqual(planConfirmation(cases).budget);
      expect(rounds.length).toBeLessThanOrEqual(3);
    },
  );
  await fc.assert(property, { numRuns: 60 });
});

test("a thin baseline is run again on the cases that differ, which can show an old flake", () => {
  const sides = { baseline: caseZero(passes, fails), candidate: caseZero(fails) };
  const { gate, rounds } = driveGate({ cases: 10, ...sides, baselineReplicates: 1, canRerunBaseline: true });
  expect(rounds).toMatchObject([[{ side: "baseline", case_id: "0", count: 2 }, { side: "candidate" }]]);
  expect(gate.exit_code).toBe(0);
});

test("a baseline whose re-run fails is used as it stands", () => {
  const sides = { baseline: caseZero(passes, throttled), candidate: caseZero(fails) };
  expect(driveGate({ cases: 10, ...sides, baselineReplicates: 1, canRerunBaseline: true }).gate.exit_code).toBe(1);
});

test("a lost replicate is made up, but an outage leaves the case unconfirmed", () => {
  const gateOf = (candidate) => driveGate({ cases: 10, baseline: passes, candidate }).gate;
  expect(gateOf(caseZero(fails, throttled, fails)).exit_code).toBe(1);
  expect(gateOf(caseZero(fails, throttled))).toMatchObject({
    exit_code: 3,
    reasons: [{ kind: "unconfirmed" }],
    confirmation_replicates: 4,
  });
});

test("with no more replicates to be had, a suspect is unconfirmed but a worse total still fails", () => {
  expect(step([passes("a")], [fails("a")], true).gate).toMatchObject({ exit_code: 3 });
  const ids = [..."abcdefghij"];
  expect(step(ids.map(passes), ids.map(fails), true).gate).toMatchObject({ exit_code: 1 });
});

test.each([
  ["not run", [passes("a")], [], 3],
  ["newly skipped", [passes("a")], [skipped("a")], 3],
  ["throttled", [passes("a")], [throttled("a")], 3],
  ["failed by the judge, with no grade in the baseline", [answered("a", true, null)], [answered("a", true, 0)], 3],
  ["passed by the judge, with no grade in the baseline", [answered("a", true, null)], [answered("a", true, 0.9)], 0],
  ["no longer graded", [answered("a", true, 0.9)], [answered("a", true, null)], 3],
  ["new and failing", [], [fails("a")], 0],
  ["skipped on both sides", [skipped("a")], [skipped("a")], 0],
  ["edited since the baseline", [{ ...passes("a"), stale: true }], [fails("a")], 0],
])("a case that is %s", (_, baseline, candidate, exitCode) => {
  expect(step([...baseline, passes("b")], [...candidate, passes("b")]).gate.exit_code).toBe(exitCode);
});

test("a wholly stale baseline does not pass", () => {
  const { gate } = step([{ ...passes("a"), stale: true }], [fails("a")]);
  expect(gate).toMatchObject({ exit_code: 3, reasons: [{ kind: "stale_baseline" }] });
});

test("nor does one that is mostly stale", () => {
  const baseline = [..."abc"].map((id) => ({ ...passes(id), stale: id !== "c" }));
  expect(step(baseline, [fails("a"), fails("b"), passes("c")]).gate.exit_code).toBe(3);
});

test.each([
  ["wrong answers", fails],
  ["model failures", refuses],
])("%s on every other call fail the gate, though no case is confirmed", (_, lapses) => {
  const calls = new Map();
  const candidate = (id) => {
    calls.set(id, (calls.get(id) ?? Number(id)) + 1);
    return calls.get(id) % 2 ? lapses(id) : passes(id);
  };
  const { gate, verdict } = driveGate({ cases: 20, baseline: passes, candidate });
  expect(gate).toMatchObject({ exit_code: 1, reasons: [{ kind: "worse_total" }] });
  expect(headline({ verdict })).toMatch(/10 newly flaky; the total is worse/);
});

test("a judged score that fell by nearly the noise gets a second look, and one within it does not", () => {
  const judged = (...scores) => scores.map((score) => answered("a", true, score));
  expect(step(judged(0.7, 0.8, 0.9), judged(0.65)).wanted).toMatchObject([{ case_id: "a", count: 2 }]);
  expect(step(judged(0.7, 0.8, 0.9), judged(0.72)).gate.exit_code).toBe(0);
  expect(step(judged(0.7, 0.8, 0.9), judged(0.65), true).gate.exit_code).toBe(0);
});

test("a larger set needs a longer streak", () => {
  expect([1, 18, 50, 100, 1000].map((cases) => planConfirmation(cases).confirm_after)).toEqual([5, 5, 8, 11, 25]);
});
