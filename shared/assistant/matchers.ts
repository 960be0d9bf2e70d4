import type { Ajv, ErrorObject, Options } from "ajv";
import { LRUCache } from "lru-cache";
import { BadInputError } from "../errors.ts";
import { parseExactJson } from "../extraction/exact-json.ts";
import { parseJson } from "../extraction/json.ts";
import { loadAjv2020, loadAjvDraft7, loadRe2 } from "./libraries.cjs";
import { addFormats } from "./schema-formats.ts";
import { addExactKeywords, ExactDocument } from "./schema-keywords.ts";

interface Pattern {
  test(text: string): boolean;
}

/** Says how JSON text misses the schema, or gives null when it fits. */
type Validator = (json: string) => string | null;

const KEPT = 1000;
const patterns = new LRUCache<string, Pattern>({ max: KEPT, memoMethod: buildPattern });
const validators = new LRUCache<string, Validator>({ max: KEPT, memoMethod: buildValidator });

function buildPattern(source: string): Pattern {
  const re2 = loadRe2();
  const compiled = re2.compile(re2.translateRegExp(source));
  // Ajv tells patterns apart by `toString`.
  return Object.assign({ test: (text: string) => compiled.test(text) }, { toString: () => source });
}

/** RE2 takes linear time whatever the pattern. Throws when the pattern is invalid. */
export function compilePattern(source: string): Pattern {
  return patterns.memo(source);
}

/** An unknown keyword or format is refused, since a misspelt one would test nothing. */
const AJV_OPTIONS: Options = {
  strict: false,
  strictSchema: true,
  allowMatchingProperties: true,
  passContext: true,
  ownProperties: true,
  logger: false,
  code: { regExp: Object.assign((source: string) => compilePattern(source), { code: "compilePattern" }) },
};

let draft7: Ajv | undefined;
let draft2020: Ajv | undefined;

function createAjv(AjvClass: typeof Ajv): Ajv {
  const ajv = new AjvClass(AJV_OPTIONS);
  addFormats(ajv);
  addExactKeywords(ajv);
  return ajv;
}

function ajvFor(dialect: unknown): Ajv {
  if (String(dialect).includes("draft-07")) {
    draft7 ??= createAjv(loadAjvDraft7());
    return draft7;
  }
  draft2020 ??= createAjv(loadAjv2020());
  return draft2020;
}

function describeMiss({ instancePath, message, params }: ErrorObject): string {
  const property = params.additionalProperty ? ` (${params.additionalProperty})` : "";
  return `${instancePath || "the top level"} ${message}${property}`;
}

function buildValidator(json: string): Validator {
  const schema = JSON.parse(json);
  if (schema.$async) throw new BadInputError("$async is not supported");
  const ajv = ajvFor(schema.$schema);
  try {
    const validate = ajv.compile(schema);
    return (text) => {
      const value = parseJson(text);
      if (value === undefined) return "it is not JSON";
      const isValid = validate.call(new ExactDocument(parseExactJson(text) ?? value), value);
      return isValid ? null : (validate.errors ?? []).map(describeMiss).join("; ");
    };
  } finally {
    // Otherwise one case's `$id` would clash with another's.
    ajv.removeSchema();
  }
}

/** Draft 2020-12, or draft 7 where `$schema` names it. Throws when the schema is invalid. */
export function compileSchema(schema: object): Validator {
  return validators.memo(JSON.stringify(schema));
}
