import * as fc from "fast-check";
import { expect, it } from "vitest";
import { countdownSeconds, dispatchWindowSeconds, sqsDelaySeconds } from "../../shared/pacing/countdown.ts";
import { retryDelayMs } from "../../shared/pacing/retry.ts";

it("staggers a throttled run by 0.2 s plus the throttle", () => {
  expect([0, 1, 3].map((index) => countdownSeconds(index, 5))).toEqual([0, 5.2, 15.6]);
  expect([0, 1, 10].map((count) => dispatchWindowSeconds(count, 5))).toEqual([0, 0, 46.8]);
  expect(countdownSeconds(3, 0)).toBe(0.6);
});

it("delays a message by whole seconds, never late, and at most 900", () => {
  const delays = [-5000, 999, 1000, 61_900, 900_000, 5_000_000].map((wait) => sqsDelaySeconds(1e12 + wait, 1e12));
  expect(delays).toEqual([0, 0, 1, 61, 900, 900]);
});

it("doubles the jittered wait between attempts, up to 16 s", () => {
  const range = (attempt) => [0, 1].map((draw) => retryDelayMs(attempt, null, () => draw));
  expect([1, 3, 5000].map(range)).toEqual([
    [250, 500],
    [1000, 2000],
    [8000, 16_000],
  ]);
});

it("never retries before Retry-After", async () => {
  const draws = fc.double({ min: 0, max: 1, noNaN: true });
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 50 }), fc.nat(3_600_000), draws, (attempt, retryAfter, draw) => {
      const extra = retryDelayMs(attempt, retryAfter, () => draw) - retryAfter;
      return extra >= 0 && extra <= 8000;
    }),
  );
});
