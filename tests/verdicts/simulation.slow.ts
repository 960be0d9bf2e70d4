import { expect, test } from "vitest";
import { finding, flaky, flakyChecks, noisy, passing, scoring, simulateCoverage, simulateGate } from "./simulation.ts";

const HALF_OF_THREE_RUNS = 75;

test.each([
  ["pass-or-fail cases", flaky(), passing(0)],
  ["noisy judged scores", noisy(0.1), scoring(0.2, 0.1)],
])("on %s the gate is quiet, catches a broken case, and is cheap", (_, world, change) => {
  const same = simulateGate({ world }, 150);
  const broken = simulateGate({ world, change }, 100);
  expect(same.failed + same.undecided).toBeLessThanOrEqual(0.05);
  expect(broken.failed).toBeGreaterThanOrEqual(0.99);
  expect(Math.max(same.calls, broken.calls)).toBeLessThanOrEqual(HALF_OF_THREE_RUNS);
});

test.each([
  ["several flaky checks", flakyChecks],
  ["items that come and go", finding(0.85)],
])("one lucky baseline replicate of %s does not fail an unchanged agent", (_, world) => {
  const { failed, undecided } = simulateGate({ world, baselineReplicates: 1 }, 100);
  expect(failed + undecided).toBeLessThanOrEqual(0.05);
});

test("under a very noisy judge it still catches most falls", () => {
  const world = noisy(0.2);
  const same = simulateGate({ world }, 200);
  expect(same.failed + same.undecided).toBeLessThanOrEqual(0.05);
  expect(simulateGate({ world, change: scoring(0.2, 0.2) }, 200).failed).toBeGreaterThanOrEqual(0.72);
});

test.each([
  ["steady", 10, 0.1],
  ["steady", 50, 0.02],
  ["flaky", 10, 0.3],
  ["flaky", 50, 0.05],
])("the interval covers the truth on %s sets of %i where a share of %f breaks", (population, cases, share) => {
  expect(simulateCoverage(population, cases, share, 200)).toBeGreaterThanOrEqual(0.93);
});
