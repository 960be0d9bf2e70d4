import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, Scalar, visit } from "yaml";
import type { z } from "zod";
import { withUnixLines } from "../config/line-endings.ts";
import { describeIssue, messageOf } from "../errors.ts";
import { faultAt, PLAIN_MESSAGES, refuseOversized, type SourceFile } from "./source.ts";
import { AmbiguousNumbers } from "./yaml-numbers.ts";

const MAX_ALIAS_USES = 10_000;

/** Not 1.000, which is one or a thousand by country. */
const QUOTED_NUMBER = /^(?![1-9]\d{0,2}\.\d{3}$)\d+(?:\.\d+)?$/;

type Path = readonly PropertyKey[];
type Fields = Record<PropertyKey, unknown>;

interface YamlSource extends SourceFile {
  document: Document;
  /** `path:line` of an offset in `text`. */
  placeAt: (offset: number) => string;
}

interface YamlOptions {
  /** The file holds text for a model, in which `#17` is more likely content than a comment. */
  hasFreeText?: boolean;
}

interface YamlFile<Value> {
  value: Value;
  /** `path:line` of a field, or of the nearest one above it that is written out. */
  placeOf: (path: Path) => string;
}

/** The node at a path, and the offset at which its key, or the nearest one on the way, is written. */
function locate(document: Document, path: Path): { node: unknown; offset: number } {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === String(step)) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const written = pair?.key ?? node;
    if (isNode(written)) offset = written.range?.[0] ?? offset;
  }
  return { node, offset };
}

function getValueAt(root: unknown, path: Path): unknown {
  return path.reduce((value, step) => (value as Fields | undefined)?.[step], root);
}

/** People quote numbers and leave ids such as 007 bare, so the schema decides which was meant. */
function retype(root: unknown, document: Document, numbers: AmbiguousNumbers, issue: z.core.$ZodIssue): void {
  const key = issue.path.at(-1);
  if (issue.code !== "invalid_type" || key === undefined) return;
  const parent = getValueAt(root, issue.path.slice(0, -1)) as Fields;
  const value = parent?.[key];
  const ambiguous = numbers.getNumber(value);
  if (ambiguous) {
    parent[key] = issue.expected === "string" ? ambiguous.source : ambiguous.value;
  } else if (issue.expected === "number" && typeof value === "string" && QUOTED_NUMBER.test(value.trim())) {
    parent[key] = Number(value);
  } else if (issue.expected === "boolean" && (value === "true" || value === "false")) {
    parent[key] = value === "true";
  } else if (issue.expected === "string" && (typeof value === "number" || typeof value === "boolean")) {
    const { node } = locate(document, issue.path);
    if (isScalar(node)) parent[key] = node.source;
  }
}

/** The parser's own check compares every key with every other. */
function refuseRepeatedKeys(document: Document, placeAt: (offset: number) => string): void {
  visit(document, {
    Map(_key, { items }) {
      const seen = new Set<string>();
      for (const key of items.map((pair) => pair.key).filter(isScalar)) {
        if (seen.has(String(key))) throw faultAt(placeAt(key.range?.[0] ?? 0), `"${key}" is given twice; keep one`);
        seen.add(String(key));
      }
    },
  });
}

/** The document's value, with its aliases expanded. An empty file reads as an empty mapping. */
export function expandDocument({ path, document, placeAt }: YamlSource): unknown {
  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: MAX_ALIAS_USES }) ?? {};
  } catch (error) {
    throw faultAt(path, `${messageOf(error)}; check its anchors and aliases (at most ${MAX_ALIAS_USES} uses)`);
  }
  refuseOversized(value, path);
  refuseRepeatedKeys(document, placeAt);
  return value;
}

/** Parses the syntax of `file`, with no schema. */
export function parseYamlSource(file: SourceFile): YamlSource {
  const lineCounter = new LineCounter();
  const options = { lineCounter, merge: true, uniqueKeys: false, prettyErrors: false, logLevel: "error" } as const;
  const text = withUnixLines(file.text);
  const document = parseDocument(text, options);
  const placeAt = (offset: number): string => `${file.path}:${lineCounter.linePos(offset).line}`;

  // An unknown tag is only a warning to the parser, but it drops text: `!important note` reads as `note`.
  const broken = document.errors[0] ?? document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
  if (broken) {
    const hasHardSpace = /(?:^|[:-])\u00a0/m.test(file.text);
    const fix = hasHardSpace ? "replace its no-break spaces with plain ones" : "check indents and quotes";
    throw faultAt(placeAt(broken.pos[0]), `not valid YAML (${broken.message}); ${fix}`);
  }
  return { path: file.path, text, document, placeAt };
}

/** In `prompt: Refund order #17`, YAML takes `#17` for a comment. */
function refuseTruncatedText({ value, type, range }: Scalar, { text, placeAt }: YamlSource): void {
  if (type !== "PLAIN" || !range || (typeof value !== "string" && value !== null)) return;
  const comment = /^[ \t]*(#\d\w*)/.exec(text.slice(range[1], range[1] + 200))?.[1];
  if (!comment) return;
  const fix = "quote the whole value, or put a space after # if it is a comment";
  throw faultAt(placeAt(range[1]), `${comment} starts a comment, which truncates the value; ${fix}`);
}

/** Keeps each key as it is written, since a key is always text, and masks the ambiguous numbers among the values. */
function prepareScalars(source: YamlSource, { hasFreeText }: YamlOptions): AmbiguousNumbers {
  const numbers = new AmbiguousNumbers();
  visit(source.document, {
    Alias(key, alias) {
      const target = key === "key" ? alias.resolve(source.document) : undefined;
      return isScalar(target) ? Object.assign(new Scalar(target.source), { range: alias.range }) : undefined;
    },
    Scalar(key, scalar) {
      if (key !== "key") {
        if (hasFreeText) refuseTruncatedText(scalar, source);
        numbers.maskScalar(scalar);
      } else if (typeof scalar.value !== "symbol") {
        // A symbol is the merge key.
        scalar.value = scalar.source ?? scalar.value;
      }
    },
  });
  return numbers;
}

/**
 * Parses `file` with `schema`. An ambiguous number such as `007` is text in a text field and a number in a number
 * field. It is refused in a field of any type, such as a case's input.
 */
export function parseYaml<Schema extends z.ZodType>(
  file: SourceFile,
  schema: Schema,
  options: YamlOptions = {},
): YamlFile<z.output<Schema>> {
  const source = parseYamlSource(file);
  const { document, placeAt } = source;
  const placeOf = (path: Path): string => placeAt(locate(document, path).offset);
  const numbers = prepareScalars(source, options);
  const raw = expandDocument(source);
  function refuseUnresolved(value: unknown, path: Path): void {
    const unresolved = numbers.findUnresolved(value, path.map(String));
    if (unresolved) throw faultAt(placeAt(unresolved.offset), unresolved.message);
  }

  let parsed = schema.safeParse(raw);
  if (!parsed.success) {
    for (const issue of parsed.error.issues) retype(raw, document, numbers, issue);
    parsed = schema.safeParse(raw, PLAIN_MESSAGES);
  }
  if (parsed.success) {
    refuseUnresolved(parsed.data, []);
    return { value: parsed.data, placeOf };
  }
  // A misspelt key also shows as a missing one, and the misspelling is the cause.
  const { issues } = parsed.error;
  issues.sort((a, b) => Number(b.code === "unrecognized_keys") - Number(a.code === "unrecognized_keys"));
  const [issue] = issues;
  if (issue?.code === "custom" || issue?.code === "invalid_union") {
    refuseUnresolved(getValueAt(raw, issue.path), issue.path);
  }
  const path = issue?.code === "unrecognized_keys" ? [...issue.path, ...issue.keys] : (issue?.path ?? []);
  throw faultAt(placeOf(path), describeIssue(parsed.error));
}
