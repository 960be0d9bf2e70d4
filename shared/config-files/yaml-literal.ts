import { type Document, type Scalar, type ScalarTag, visit } from "yaml";

/** A scalar whose spelling the YAML library would not write back, such as `007`, `1.10` or a 19-digit id. */
export class Literal {
  readonly source: string;
  readonly value: unknown;

  constructor(source: string, value: unknown) {
    this.source = source;
    this.value = value;
  }

  toString(): string {
    return this.source;
  }

  toJSON(): unknown {
    return this.value;
  }
}

const LITERAL_TAG: ScalarTag = {
  tag: "!literal",
  default: true,
  identify: (value) => value instanceof Literal,
  resolve: (source) => source,
  stringify: ({ value }) => String(value),
};

function hasOwnSpelling({ value, source }: Scalar, isKey: boolean): boolean {
  if (value === null) return isKey;
  return (typeof value === "number" || typeof value === "boolean") && source !== String(value);
}

/** Makes each such scalar a `Literal`, so that it is written as it was read, even when an edit copies it. */
export function preserveLiterals(document: Document): void {
  document.schema.tags.push(LITERAL_TAG);
  visit(document, {
    Scalar(key, scalar) {
      if (!hasOwnSpelling(scalar, key === "key")) return;
      scalar.value = new Literal(scalar.source ?? "", scalar.value);
      // Either would select the library's own number format.
      scalar.tag = undefined;
      scalar.format = undefined;
    },
  });
}
