import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isLosslessNumber } from "../shared/lossless-number.ts";

const SEEDED = { seed: 12, numRuns: 500 };

test.each([
  ...["0", "-0", "0.0", "0e999", "1.10", "1e3", "1E+3", "0.1", "-12.50", "5e-324", "1.7976931348623157e308"],
  ...["9007199254740991", "9007199254740992", "1000000000000000000000000", "0.30000000000000004"],
  ...["0.10000000000000001", "9.9999999999999992e+22", "1.000000000000000056e-01", "2.9802322387695312e-08"],
])("%s is lossless", (source) => {
  expect(isLosslessNumber(source)).toBe(true);
});

test.each([
  ...["1234567890123456789", "-1234567890123456789", "9007199254740993", "1234567890123456789.0"],
  ...["1234567890123456768", "1234567890123456768.0", "1.234567890123456789e18"],
  ...["0.12345678901234567891", "999999999999999.99", "1e400", "-1e400", "1e-400", "NaN"],
])("%s is not lossless", (source) => {
  expect(isLosslessNumber(source)).toBe(false);
});

test("an integer is lossless exactly when JSON.stringify writes the same digits", async () => {
  await fc.assert(
    fc.property(fc.bigInt({ min: -(10n ** 20n), max: 10n ** 20n }), (integer) => {
      const source = String(integer);
      expect(isLosslessNumber(source)).toBe(JSON.stringify(JSON.parse(source)) === source);
    }),
    SEEDED,
  );
});

test("every double is lossless in its shortest form and with 17 digits", async () => {
  await fc.assert(
    fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), (value) => {
      expect([JSON.stringify(value), value.toExponential(16)].map(isLosslessNumber)).toEqual([true, true]);
    }),
    SEEDED,
  );
});
