import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compareSides } from "../../shared/verdicts/compare.ts";
import { Verdict } from "../../shared/verdicts/verdict.ts";
import { answered, counted, extracted, failed, skipped, spend } from "../scoring/results.ts";
import { labels, runAll } from "./drive-gate.ts";

function dataset(baseline, candidate, name = "set") {
  return { name, agent: null, baseline: { results: baseline }, candidate: { results: candidate } };
}

function compare(baseline, candidate, tolerance?) {
  return Verdict.parse(compareSides({ labels, datasets: [dataset(baseline, candidate)], tolerance }));
}

const runs = (...passes) => passes.map((pass) => answered("a", Boolean(pass)));
const graded = (...scores) => scores.map((score) => answered("a", true, score));
const refused = failed("a", "refused");

describe("a case's outcome", () => {
  test.each([
    ["passes, then fails", runs(1, 1, 1), runs(0), "regression"],
    ["fails, then passes", runs(0, 0), runs(1), "improvement"],
    ["fails on both sides", runs(0), runs(0), "gap"],
    ["passes on both sides", runs(1), runs(1), "unchanged"],
    ["swings in the baseline", runs(1, 0, 1), runs(0), "flake"],
    ["a count moves away", [counted("a", 4, 2)], [counted("a", 4, 7)], "regression"],
    ["a count is as far off the other way", [counted("a", 4, 2)], [counted("a", 4, 6)], "gap"],
    ["a count of zero gains an item", [counted("a", 0, 0)], [counted("a", 0, 1)], "regression"],
    ["a judge's score moves by the tolerance", graded(0.8), graded(0.75), "unchanged"],
    ["a judge's score moves within the baseline's spread", graded(0.45, 0.8, 0.7), graded(0.4), "unchanged"],
    ["a judge's score falls from 0.8 to 0.2", graded(0.8), graded(0.2), "regression"],
    ["a judge's score rises", graded(0.62), graded(0.85), "improvement"],
    ["a judge's score stays low", graded(0.1), graded(0.1), "gap"],
    ["a check fails while the judge's score rises", graded(0.2), [answered("a", false, 1)], "regression"],
    ["the judge gives no score", graded(0.8), graded(null), "not_comparable"],
    ["the model newly fails, even from a score of 0", runs(0), [refused], "regression"],
    ["the model fails or answers wrongly", runs(1, 1), [refused, ...runs(0)], "regression"],
    ["the model fails on both sides", [refused], [failed("a", "truncated")], "gap"],
    ["the model no longer fails", [refused], runs(1), "improvement"],
    ["the model fails some of the time", runs(0, 0), [refused, ...runs(1)], "flake"],
    ["the provider throttles", runs(1), [failed("a", "throttled")], "not_comparable"],
    ["one replicate is throttled", runs(1), [failed("a", "throttled"), ...runs(1)], "unchanged"],
    ["the baseline is stale", [{ ...answered("a", true), stale: true }], runs(0), "not_comparable"],
    ["the case is new", [], runs(0), "not_comparable"],
    ["the case is skipped", runs(1), [skipped("a")], "not_comparable"],
  ])("%s", (_, baseline, candidate, outcome) => {
    expect(compare(baseline, candidate).cases).toMatchObject([{ outcome }]);
  });

  test("the tolerance can be set", () => {
    expect(compare(graded(0.8), graded(0.65), 0.2).counts.unchanged).toBe(1);
  });

  test("the right count of wrong items is a regression, and the items are named", () => {
    const truth = ["x", "y", "z"];
    const [entry] = compare([extracted("a", truth, ["x", "y", "old"])], [extracted("a", truth, ["z", "p", "q"])]).cases;
    expect(entry).toMatchObject({ outcome: "regression", lost: ["x", "y"], gained: ["z"] });
    expect(entry).toMatchObject({ new_extras: ["p", "q"], dropped_extras: ["old"], evidence: "f1 0.667 → 0.333" });
  });

  test("a mended check does not pay for a broken one", () => {
    const was = [answered("a", { safe: true, right: false })];
    expect(compare(was, [answered("a", { safe: false, right: true })]).cases).toMatchObject([
      { outcome: "regression", evidence: "checklist 0.5 → 0.5; steady checks 1 → 0", lost: ["safe"] },
    ]);
    expect(compare(was, [answered("a", { safe: true, right: true })]).counts.improvement).toBe(1);
  });

  test("one item lost of many is a regression", () => {
    const truth = Array.from({ length: 40 }, (_, index) => `item ${index}`);
    const { cases } = compare([extracted("a", truth, truth)], [extracted("a", truth, truth.slice(1))]);
    expect(cases).toMatchObject([{ outcome: "regression", lost: ["item 0"] }]);
  });

  test("among noisy cases, one that was always right regresses on a lasting loss and not on scattered ones", () => {
    const truth = [..."abcdefgh"];
    const without = (id, lost) =>
      extracted(
        id,
        truth,
        truth.filter((item) => !lost.includes(item)),
      );
    const baseline = [
      ...["", "", ""].map((lost) => without("a", lost)),
      ...["", "abc", "a"].map((lost) => without("b", lost)),
    ];
    const regressions = (...losses) =>
      compare(
        baseline,
        losses.map((lost) => without("a", lost)),
      ).counts.regression;
    expect([regressions("a", "ab", "a"), regressions("a", "bc", "d")]).toEqual([1, 0]);
  });

  test("a case is newly flaky only when the baseline was seen to be steady", () => {
    const newlyFlaky = (baseline, candidate) => compare(baseline, candidate).cases[0].newly_flaky;
    expect(newlyFlaky(runs(1, 1, 1), runs(1, 0, 1))).toBe(true);
    expect(newlyFlaky(graded(0.8, 0.8, 0.8), graded(0.8, 0.55, 0.9))).toBe(true);
    expect(newlyFlaky(runs(1, 0, 1), runs(1, 0, 1))).toBe(false);
    expect(newlyFlaky(runs(1), runs(1, 0, 1))).toBe(false);
  });
});

describe("the total", () => {
  test("covers only the cases that both sides scored, so a failure cannot raise it", () => {
    const verdict = compare(
      [counted("a", 5, 0), counted("b", 2, 2)],
      [refused, counted("b", 2, 2), counted("c", 1, 9)],
    );
    expect(verdict.overall).toMatchObject({ cases: 1, delta: 0, reading: "inconclusive", smallest_detectable: null });
    expect(verdict.datasets[0].metrics).toEqual([{ name: "raw_mae", cases: 1, baseline: 0, candidate: 0, delta: 0 }]);
  });

  test("is a t interval with a pseudo-difference at each extreme", () => {
    const baseline = runAll((id) => answered(id, true), 10, 3);
    const candidate = runAll((id) => answered(id, Number(id) >= 8), 10, 1);
    const { overall } = compare(baseline, candidate);
    // Nine of -1, two of 0 and one of 1: mean -2/3, standard error 0.18803, t(11) 2.20099.
    expect(overall).toMatchObject({ delta: -0.8, reading: "worse", interval: { low: -1 } });
    expect(overall.interval.high).toBeCloseTo(-0.2528, 4);
    expect(compare(candidate, baseline).overall.reading).toBe("better");
  });

  test("has no interval when nothing is comparable", () => {
    expect(compare(runs(1), []).overall).toMatchObject({ cases: 0, delta: null, interval: null });
  });

  test("keeps apart the same case id in two datasets", () => {
    const datasets = [dataset(runs(1), runs(0), "one"), dataset(runs(0), runs(1), "two")];
    const verdict = compareSides({ labels, datasets });
    expect(verdict.overall).toMatchObject({ cases: 2, delta: 0 });
    expect(verdict.datasets.map(({ difference }) => difference.delta)).toEqual([-1, 1]);
  });

  test("finds nothing between a side and itself, and holds its own estimate otherwise", async () => {
    const score = fc.integer({ min: 0, max: 10 }).map((tenths) => tenths / 10);
    const side = fc
      .array(fc.tuple(fc.constantFrom("a", "b", "c", "d"), fc.boolean(), score), { minLength: 1 })
      .map((rows) => rows.map((row) => answered(...row)));
    await fc.assert(
      fc.property(side, side, (one, other) => {
        expect(compare(one, one)).toMatchObject({ counts: { regression: 0, improvement: 0 }, overall: { delta: 0 } });
        const { delta, interval } = compare(one, other).overall;
        if (interval) expect(interval.low <= delta && delta <= interval.high).toBe(true);
      }),
    );
  });
});

describe("cost and latency", () => {
  const costing = (pass, target) => [{ ...answered("a", pass), target }];

  test.each([
    ["the same quality for half the cost", costing(true, spend(2)), costing(true, spend(1)), "win"],
    ["the same quality in half the time", costing(true, spend(1, 900)), costing(true, spend(1, 450)), "win"],
    ["a gain at triple the cost", costing(false, spend(1)), costing(true, spend(3)), "trade_off"],
    ["a regression at half the cost", costing(true, spend(2)), costing(false, spend(1)), "trade_off"],
    ["the same quality at triple the cost", costing(true, spend(1)), costing(true, spend(3)), "loss"],
    ["a batch discount", costing(true, spend(2)), costing(true, spend(2, null, { billed_cost_usd: 1 })), "neutral"],
    ["an unknown price", costing(true, spend(2)), costing(true, spend(null)), "neutral"],
    ["a few milliseconds", costing(true, spend(0, 9)), costing(true, spend(0, 2)), "neutral"],
  ])("%s", (_, baseline, candidate, assessment) => {
    expect(compare(baseline, candidate).efficiency.assessment).toBe(assessment);
  });

  test("half the cost is no win when steady cases began to swing", () => {
    const baseline = [...costing(true, spend(2)), ...costing(true, spend(2))];
    const { efficiency } = compare(baseline, [...costing(true, spend(1)), ...costing(false, spend(1))]);
    expect(efficiency).toMatchObject({ assessment: "trade_off", summary: expect.stringContaining("less steady") });
  });

  test("a regression beside an improvement is called neither a gain nor a loss", () => {
    const { efficiency } = compare([...runs(1), answered("b", false)], [...runs(0), answered("b", true)]);
    expect(efficiency.summary).toContain("both gains and losses");
  });

  test("half the cost is no win while a case's evidence is missing", () => {
    const baseline = [...costing(true, spend(2)), answered("b", true)];
    const candidate = [...costing(true, spend(1)), failed("b", "network")];
    const unproven = { assessment: "neutral", summary: expect.stringContaining("too little evidence") };
    expect(compare(baseline, candidate).efficiency).toMatchObject(unproven);
    expect(compare([], candidate).efficiency).toMatchObject(unproven);
  });
});

test("config changes are those of the agents involved, each once", () => {
  const agent = { provider: "openai", model: "small", parameters: {}, prompt: { system: "one\ntwo" } };
  const edited = { ...agent, model: "large", parameters: { temperature: 0 }, prompt: { system: "one\n2" } };
  const sides = {
    baseline: { results: [], config: { agents: { used: agent, idle: agent }, http_target: { revision: "abc" } } },
    candidate: { results: [], config: { agents: { used: edited, idle: edited }, http_target: { revision: "def" } } },
  };
  const datasets = ["used", "used", null].map((agent, index) => ({ name: `set${index}`, agent, ...sides }));
  expect(compareSides({ labels, datasets }).config_changes).toMatchObject([
    { agent: "used", field: "model", baseline: "small", candidate: "large" },
    { agent: "used", field: "parameters.temperature", baseline: null, candidate: "0" },
    { agent: "used", field: "prompt.system", diff: "@@ -1,2 +1,2 @@\n one\n-two\n+2" },
    { agent: null, field: "revision", baseline: "abc", candidate: "def" },
  ]);
});
