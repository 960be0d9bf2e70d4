import * as fc from "fast-check";
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { mersenne } from "pure-rand/generator/mersenne";
import { expect, test } from "vitest";
import { mean } from "../../shared/numbers.ts";
import { compareFailureRates, computeFisherPValue } from "../../shared/verdicts/failure-rates.ts";
import { pairCases } from "../../shared/verdicts/sides.ts";
import { answered, failed } from "../scoring/results.ts";
import { driveGate } from "./drive-gate.ts";

function choose(n, k) {
  let result = 1n;
  for (let index = 1; index <= k; index++) result = (result * BigInt(n - k + index)) / BigInt(index);
  return k < 0 || k > n ? 0n : result;
}

test("the p-value is the hypergeometric tail, as integers give it", async () => {
  const count = fc
    .integer({ min: 1, max: 60 })
    .chain((total) => fc.record({ failed: fc.nat(total), total: fc.constant(total) }));
  await fc.assert(
    fc.property(count, count, (baseline, candidate) => {
      const failedCount = baseline.failed + candidate.failed;
      let tail = 0n;
      for (let k = candidate.failed; k <= failedCount; k++)
        tail += choose(candidate.total, k) * choose(baseline.total, failedCount - k);
      const expected = Number(tail) / Number(choose(baseline.total + candidate.total, failedCount));
      expect(computeFisherPValue(baseline, candidate)).toBeCloseTo(expected, 9);
    }),
  );
});

test("known gaps that one side repeats more often are no rise in failures", () => {
  const repeat = (count, build) => Array.from({ length: count }, build);
  const buildSide = (gapReplicates) => [
    ...["a", "b"].flatMap((id) => repeat(gapReplicates, () => failed(id, "crashed"))),
    ...repeat(20, (_, index) => answered(`c${index}`, true)),
  ];
  expect(compareFailureRates(pairCases(buildSide(1), buildSide(20)))).toMatchObject({ is_higher: false });
});

test("an agent whose failures have not changed rarely fails the gate, and one that starts failing does", () => {
  const generator = mersenne(20270108);
  const buildAgent = (getRate) => (id) =>
    uniformFloat64(generator) < getRate(Number(id)) ? failed(id, "crashed") : answered(id, true);
  const measureFailRate = (cases, baseline, candidate) =>
    mean(Array.from({ length: 300 }, () => Number(driveGate({ cases, baseline, candidate }).gate.exit_code !== 0)));

  const flaky = buildAgent((index) => (index < 10 ? 0.4 : 0));
  expect(measureFailRate(50, flaky, flaky)).toBeLessThan(0.03);
  expect(
    measureFailRate(
      10,
      buildAgent(() => 0),
      buildAgent(() => 2 / 3),
    ),
  ).toBeGreaterThan(0.98);
});
