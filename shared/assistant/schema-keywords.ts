import type { Ajv, FuncKeywordDefinition } from "ajv";
import { stringify } from "safe-stable-stringify";
import { isSameJson } from "./json-comparison.ts";

/** The `this` of a validation: the answer as `parseExactJson` reads it. Ajv's own data has doubles, for `type`. */
export class ExactDocument {
  readonly #root: unknown;

  constructor(root: unknown) {
    this.#root = root;
  }

  resolvePointer(pointer: string): unknown {
    const keys = pointer.split("/").slice(1);
    return keys.reduce(
      (parent, key) => Reflect.get(Object(parent), key.replaceAll("~1", "/").replaceAll("~0", "~")),
      this.#root,
    );
  }
}

function defineKeyword<Schema>(
  keyword: string,
  message: string,
  isValid: (schema: Schema, value: unknown) => boolean,
): FuncKeywordDefinition & { keyword: string } {
  function validate(
    this: unknown,
    schema: Schema,
    data: unknown,
    _parent: unknown,
    context?: { instancePath: string },
  ): boolean {
    // Ajv also validates schemas, with no document, and property names, which have no pointer.
    const hasExactValue = this instanceof ExactDocument && context && typeof data !== "string";
    return isValid(schema, hasExactValue ? this.resolvePointer(context.instancePath) : data);
  }
  return { keyword, validate, errors: false, error: { message } };
}

function hasDuplicates(value: unknown): boolean {
  return Array.isArray(value) && new Set(value.map((item) => stringify(item))).size < value.length;
}

const EXACT_KEYWORDS = [
  defineKeyword("const", "must be equal to constant", isSameJson),
  defineKeyword("enum", "must be equal to one of the allowed values", (allowed: unknown[], value) =>
    allowed.some((entry) => isSameJson(entry, value)),
  ),
  defineKeyword(
    "uniqueItems",
    "must NOT have duplicate items",
    (isOn: boolean, value) => !isOn || !hasDuplicates(value),
  ),
];

/** Replaces the keywords that compare values with ones that compare every digit. `ajv` needs `passContext`. */
export function addExactKeywords(ajv: Ajv): void {
  for (const definition of EXACT_KEYWORDS) ajv.removeKeyword(definition.keyword).addKeyword(definition);
}
