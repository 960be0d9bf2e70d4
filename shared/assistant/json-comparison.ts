import { isSamePrimitive } from "../extraction/exact-json.ts";

/** An object may have further fields; a list must have the same entries in the same order. */
export function isJsonSuperset(actual: unknown, expected: unknown): boolean {
  if (typeof expected !== "object" || expected === null) return isSamePrimitive(actual, expected);
  if (typeof actual !== "object" || actual === null || Array.isArray(actual) !== Array.isArray(expected)) return false;
  if (Array.isArray(expected) && Object.keys(actual).length !== expected.length) return false;
  return Object.entries(expected).every(
    ([key, value]) => Object.hasOwn(actual, key) && isJsonSuperset(Reflect.get(actual, key), value),
  );
}

export function isSameJson(a: unknown, b: unknown): boolean {
  return isJsonSuperset(a, b) && isJsonSuperset(b, a);
}
