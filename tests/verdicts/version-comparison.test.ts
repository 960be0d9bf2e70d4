import { expect, test } from "vitest";
import { compareVersions, VersionComparison } from "../../shared/verdicts/version-comparison.ts";
import { counted, failed } from "../scoring/results.ts";

const cases = ["better", "hard", "new", "same", "worse"].map((id) => ({ id, title: id, expected_count: 4 }));
const actual = (id, ...counts) => counts.map((count) => counted(id, 4, count));
const a = [
  ...actual("better", 6),
  ...actual("hard", 24),
  ...actual("same", 3),
  ...actual("worse", 4),
  ...actual("removed", 0),
];
const b = [
  ...actual("better", 4),
  failed("hard", "refused"),
  ...actual("new", 4),
  ...actual("same", 5),
  ...actual("worse", 0, 6),
  failed("worse", "network"),
];
const comparison = VersionComparison.parse(
  compareVersions({ name: "cmdline", cases }, { version: 1, results: a }, { version: 2, results: b }),
);

test("the largest change comes first, and articles that one version did not score come last", () => {
  expect(comparison.articles.map(({ url, improvement, change }) => [url, improvement, change])).toEqual([
    ["worse", -3, "regressed"],
    ["better", 2, "improved"],
    ["same", 0, "unchanged"],
    ["hard", null, null],
    ["new", null, null],
  ]);
  expect(comparison).toMatchObject({ improved: 1, regressed: 1, unchanged: 1, compared_articles: 3 });
  expect(comparison).toMatchObject({ net_change: -1, total_improvement_magnitude: 2, total_regression_magnitude: -3 });
});

test("failing the hard article does not lower a version's MAE", () => {
  expect(comparison.aggregate_a).toMatchObject({
    total_articles: 4,
    raw_mae: 1,
    own_raw_mae: 5.75,
    perfect_matches: 1,
  });
  expect(comparison.aggregate_b).toMatchObject({
    total_articles: 5,
    raw_mae: 4 / 3,
    own_raw_mae: 1,
    perfect_matches: 1,
  });
});

test("an article shows its latest attempt beside the mean of all that scored", () => {
  expect(comparison.articles[0]).toMatchObject({
    attempts_b: 3,
    result_b: { status: "failed", score: null },
    avg_b: { avg_actual: 3, avg_abs_err: 3, completed_attempts: 2 },
  });
});
