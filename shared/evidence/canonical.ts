import { unique } from "../collections.ts";
import { sha256 } from "../hash.ts";

/** Python turns to an exponent sooner than JavaScript, and pads it to two digits. */
function numberText(value: number): string {
  const isTiny = value !== 0 && Math.abs(value) < 1e-4;
  return isTiny ? value.toExponential().replace(/e-(\d)$/, "e-0$1") : JSON.stringify(value);
}

function byCodePoint([a]: [string, unknown], [b]: [string, unknown]): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}

/** What Python's `json.dumps(value, sort_keys=True, ensure_ascii=False)` writes, so one line there checks a hash. */
export function canonicalJson(value: unknown): string {
  if (typeof value === "number") return numberText(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value ?? null);
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(", ")}]`;
  const entries = Object.entries(value).filter(([, each]) => each !== undefined);
  const pairs = entries.sort(byCodePoint).map(([key, each]) => `${JSON.stringify(key)}: ${canonicalJson(each)}`);
  return `{${pairs.join(", ")}}`;
}

export function canonicalHash(value: unknown): string {
  return sha256(canonicalJson(value));
}

/** Covers the whole bundle, with the place of the hash itself left blank. */
export function bundleHash(bundle: { integrity: object }): string {
  return canonicalHash({ ...bundle, integrity: { ...bundle.integrity, bundle_sha256: "" } });
}

export function sealed<Sealed extends { integrity: object }>(bundle: Sealed): Sealed {
  return { ...bundle, integrity: { ...bundle.integrity, bundle_sha256: bundleHash(bundle) } };
}

export function isNestedWithin(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return levels > 0 && Object.values(value).every((each) => isNestedWithin(each, levels - 1));
}

export function differingFields(expected: object, actual: object): string[] {
  const [first, second] = [new Map(Object.entries(expected)), new Map(Object.entries(actual))];
  const fields = unique([...first.keys(), ...second.keys()]);
  return fields.filter((field) => canonicalJson(first.get(field)) !== canonicalJson(second.get(field)));
}
