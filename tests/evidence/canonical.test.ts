import * as fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalJson } from "../../shared/evidence/canonical.ts";

test("it writes what Python's json.dumps does with sorted keys and unescaped Unicode", () => {
  const value = { b: [1, 0.5, 0.0001, 0.00005, -1.5e-12], a: "é\n\u0001\u007f", 10: null, 9: {}, "😀": [], ｚ: true };
  expect(canonicalJson(value)).toBe(
    '{"10": null, "9": {}, "a": "é\\n\\u0001\u007f", "b": [1, 0.5, 0.0001, 5e-05, -1.5e-12], "ｚ": true, "😀": []}',
  );
});

test("it loses nothing, and does not depend on how a value was saved", async () => {
  await fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      const saved = JSON.parse(JSON.stringify(value));
      expect(JSON.parse(canonicalJson(value))).toEqual(saved);
      expect(canonicalJson(saved)).toBe(canonicalJson(value));
    }),
  );
});
