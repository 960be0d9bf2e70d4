import { isLosslessNumber } from "./lossless-number.ts";

/** A JSON number that a double cannot hold. `JSON.stringify` writes it with its original digits. */
class LossyNumber {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }

  toString(): string {
    return this.source;
  }

  toJSON(): unknown {
    return JSON.rawJSON(this.source);
  }
}

export type JsonReviver = (key: string, value: unknown, context: { source?: string }) => unknown;

export interface NumberLocation {
  path: string[];
  source: string;
}

/** A reviver is slow, and a number of under 16 digits without an exponent is always lossless. */
const LOSSY_CANDIDATE = /(?:^|[:,[])\s*-?(?:[\d.]{16}|[\d.]+e)/i;

/** A `JSON.parse` reviver for values that are written back as JSON. */
export const preserveLossyNumber: JsonReviver = (_key, value, { source = "" }) =>
  typeof value === "number" && !isLosslessNumber(source) ? new LossyNumber(source) : value;

/** Every number in the valid JSON text `json` that changes when it is parsed and serialised. */
export function findLossyNumbers(json: string): NumberLocation[] {
  if (!LOSSY_CANDIDATE.test(json)) return [];
  const locations: NumberLocation[] = [];
  function collect(value: unknown, path: string[]): void {
    if (value instanceof LossyNumber) locations.push({ path, source: value.source });
    else if (typeof value === "object" && value !== null) {
      for (const [key, child] of Object.entries(value)) collect(child, [...path, key]);
    }
  }
  collect(JSON.parse(json, preserveLossyNumber), []);
  return locations;
}

/** The error message for a literal that is not read as written: its field, its value and the fix. */
export function describeLossyNumber({ path, source }: NumberLocation, value: number = Number(source)): string {
  const field = path.length > 0 ? `${path.join(".")}: ` : "";
  return `${field}${source} would be read as the number ${value}; quote it ("${source}") to keep it as text`;
}
