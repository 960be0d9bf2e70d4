import type { Scalar } from "yaml";
import { describeLossyNumber } from "../lossless-json.ts";
import { isLosslessNumber } from "../lossless-number.ts";

/** JSON's number syntax, and also `.5` and `5.`. */
const DECIMAL = /^-?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;
/** Hexadecimal text that parses as a float, such as the commit `1234e56`. `1e6` and `25e10` are too short to be one. */
const HASH = /^(?=.{6})\d+e\d+$/i;

/** Whether a numeric literal may be text, or changes value: `01234`, `+4915`, `0x1F`, `.inf`, a hash or a long id. */
export function isAmbiguousNumber(source: string): boolean {
  return !DECIMAL.test(source) || HASH.test(source) || !isLosslessNumber(source);
}

export interface AmbiguousNumber {
  source: string;
  value: number;
  offset: number;
}

/**
 * The ambiguous numbers of one document. Each is replaced by a placeholder until the schema says which type its field
 * has. The placeholder is its index as a bigint: aliases and merge keys copy it, and no typed field accepts it.
 */
export class AmbiguousNumbers {
  readonly #numbers: AmbiguousNumber[] = [];

  /** Replaces the value of `scalar` with a placeholder, if it is an ambiguous number. */
  maskScalar(scalar: Scalar): void {
    const { value, source = "", range } = scalar;
    if (typeof value !== "number" || !isAmbiguousNumber(source)) return;
    scalar.value = BigInt(this.#numbers.push({ source, value, offset: range?.[0] ?? 0 }) - 1);
  }

  getNumber(placeholder: unknown): AmbiguousNumber | undefined {
    return typeof placeholder === "bigint" ? this.#numbers[Number(placeholder)] : undefined;
  }

  /** Describes the first placeholder that remains in `value`, which is at `path`. */
  findUnresolved(value: unknown, path: string[]): { offset: number; message: string } | undefined {
    const number = this.getNumber(value);
    if (number) {
      const alternative = isLosslessNumber(number.source) ? `, or write ${number.value}` : "";
      const message = describeLossyNumber({ path, source: number.source }, number.value) + alternative;
      return { offset: number.offset, message };
    }
    if (this.#numbers.length === 0 || typeof value !== "object" || value === null) return undefined;
    for (const [key, child] of Object.entries(value)) {
      const unresolved = this.findUnresolved(child, [...path, key]);
      if (unresolved) return unresolved;
    }
    return undefined;
  }
}
