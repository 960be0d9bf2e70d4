import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Aggregate, aggregateResults } from "../../shared/scoring/aggregate.ts";
import { badgeOf } from "../../shared/scoring/badge.ts";
import { answered, counted, extracted, failed, result, skipped, spend } from "./results.ts";

test("a badge goes by the size of the error, in either direction", () => {
  expect([0, 0.5, -2, 2, 3, -3].map(badgeOf)).toEqual([
    "exact",
    "within_2",
    "within_2",
    "within_2",
    "over_2",
    "over_2",
  ]);
});

test("means are per case first, and errors of opposite sign do not cancel in the MAE", () => {
  const aggregate = aggregateResults(
    [counted("a", 4, 7), counted("a", 4, 1), counted("a", 4, 7), counted("b", 0, 0)],
    2,
  );
  expect(Aggregate.parse(aggregate)).toMatchObject({
    total_articles: 2,
    completed: 2,
    raw_mae: 1.5,
    mean_score: 0.5,
    mean_squared_error: 4.5,
    mean_expected_count: 2,
    perfect_matches: 1,
    perfect_match_percentage: 50,
    score_distribution: { exact: 1, within_2: 0, over_2: 1 },
    completeness: "green",
    completeness_notes: [],
    mean_f1: null,
    mean_checklist: null,
  });
});

test("item means cover only the cases with item labels", () => {
  const results = [extracted("a", ["x", "y"], ["x"]), extracted("b", ["x"], []), counted("c", 1, 1)];
  const aggregate = aggregateResults(results, 3);
  expect(aggregate).toMatchObject({ scored_articles: 2, mean_precision: 0.5, mean_recall: 0.25, mean_f1: 1 / 3 });
  expect(aggregate.mean_f05).toBeCloseTo(5 / 12);
});

test("replicates do not make a subset look complete", () => {
  const aggregate = aggregateResults([counted("a", 1, 1), counted("a", 1, 1)], 2);
  expect(aggregate).toMatchObject({ completeness: "amber", completeness_notes: ["Subset run: 1/2"] });
});

test("failures, skips and stale results are in no mean and in every coverage figure", () => {
  const aggregate = aggregateResults(
    [
      counted("a", 2, 3),
      failed("a", "throttled"),
      failed("b", "quota_exceeded"),
      failed("c", "refused"),
      skipped("d"),
      { ...counted("e", 0, 9), stale: true },
      result("f", { status: "running" }),
    ],
    6,
  );
  expect(aggregate).toMatchObject({ raw_mae: 1, completed: 0, failed: 3, pending: 1, throttled: 1, quota_exceeded: 1 });
  const rest = { scored: 1, failed_model: 1, skipped: 1, stale: 1, pending: 1, ungraded: 0 };
  expect(aggregate.coverage).toEqual({
    cases: { total: 6, failed_infrastructure: 1, ...rest },
    executions: { total: 7, failed_infrastructure: 2, ...rest },
  });
  expect(aggregate.completeness_notes).toEqual([
    "Completed: 0/6 (3 failed, 1 pending)",
    "Model failures: 1/7 runs",
    "Rate-limited: 1/7 runs",
    "Quota exceeded: 1/7 runs",
    "Skipped: 1/7 runs",
    "Stale: 1/7 runs",
  ]);
});

test("a mean of nothing is null", () => {
  const aggregate = aggregateResults([failed("a", "network")], 1);
  expect(aggregate).toMatchObject({ raw_mae: null, perfect_match_percentage: null, latency: { mean_ms: null } });
});

test("an ungraded answer keeps its checks and stays out of answer quality", () => {
  const aggregate = aggregateResults([answered("a", { x: true, y: false }, null), answered("b", true, 0.8)], 2);
  expect(aggregate).toMatchObject({ mean_checklist: 0.75, mean_passed: 0.5, mean_answer_quality: 0.8, raw_mae: null });
  expect(aggregate.completeness_notes).toEqual(["Ungraded: 1/2 runs"]);
});

test("spend counts failed replies, keeps the judge apart, and is null when a part is unknown", () => {
  const aggregate = aggregateResults(
    [
      { ...answered("a", true, 1), target: spend(2, 100, { billed_cost_usd: 1 }), judge: spend(null) },
      { ...answered("b", true, 1), target: spend(2, 300), judge: spend(1) },
      { ...failed("c", "truncated"), target: spend(4, 5000) },
      { ...failed("d", "network"), target: spend(null, null, { usage: null }) },
    ],
    4,
  );
  expect(aggregate.target).toMatchObject({ list_cost_usd: 8, billed_cost_usd: 7, usage: { input_tokens: 300 } });
  expect(aggregate.judge).toMatchObject({ list_cost_usd: null, usage: { input_tokens: 200 } });
  expect(aggregate.latency).toEqual({ mean_ms: 200, p50_ms: 100, p95_ms: 300, total_ms: 5400 });
});

test("repeating one case's results changes no mean", async () => {
  const results = fc.array(fc.tuple(fc.constantFrom("a", "b", "c"), fc.nat(9)), { minLength: 1 });
  const property = fc.property(results, (rows) => {
    const once = rows.map(([id, actual]) => counted(id, 3, actual));
    const repeated = aggregateResults([...once, ...once.filter(({ case_id }) => case_id === "a")], 3);
    const { raw_mae, score_distribution, completed } = aggregateResults(once, 3);
    expect(repeated).toMatchObject({ raw_mae, score_distribution, completed });
  });
  await fc.assert(property);
});
