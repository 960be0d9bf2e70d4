import * as fc from "fast-check";
import { expect, test } from "vitest";
import { costOf, worstCaseCost } from "../../shared/models/cost.ts";

const price = { input: 2, cache_read: 0.2, cache_write: 2.5, output: 10 };
const tiered = { ...price, long_input: { above_tokens: 100_000, input: 4, cache_write: 5, output: 15 } };

function usageOf(input_tokens: number, output_tokens: number, cache_read_tokens = 0, cache_write_tokens = 0) {
  return { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, reasoning_tokens: output_tokens / 2 };
}

const count = fc.nat(100_000);
const anyUsage = fc
  .tuple(count, count, count, count)
  .map(([fresh, output, read, written]) => usageOf(fresh + read + written, output, read, written));

test("each token is billed once, at its own rate", () => {
  expect(costOf(usageOf(17_903, 500, 17_000, 817), price)).toBeCloseTo((172 + 3400 + 2042.5 + 5000) / 1e6, 12);
});

test("cached tokens with no rate of their own cost as much as other input", () => {
  expect(costOf(usageOf(1_000_000, 0, 600_000, 100_000), { input: 2, output: 10 })).toBe(2);
});

test("long input moves the whole call to the higher rates", () => {
  expect(costOf(usageOf(100_000, 1000), tiered)).toBeCloseTo(0.21, 12);
  expect(costOf(usageOf(100_001, 1000), tiered)).toBeCloseTo(0.415004, 12);
});

test("unknown is not free, but free needs no usage", () => {
  expect([costOf(usageOf(1, 1), null), costOf(null, price), worstCaseCost(1, 1, null)]).toEqual([null, null, null]);
  expect(costOf(null, { input: 0, output: 0 })).toBe(0);
});

test("no call costs more than its worst case", async () => {
  await fc.assert(
    fc.property(anyUsage, (usage) => {
      expect(costOf(usage, tiered)).toBeLessThanOrEqual(
        worstCaseCost(usage.input_tokens, usage.output_tokens, tiered) + 1e-12,
      );
    }),
  );
});
