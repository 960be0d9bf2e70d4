import { isDeepStrictEqual } from "node:util";
import {
  type Alias,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  type ToStringOptions,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { z } from "zod";
import { faultAt, parseAt, type SourceFile, withLinesLike } from "./source.ts";
import { expandDocument, parseYamlSource } from "./yaml-file.ts";
import { Literal, preserveLiterals } from "./yaml-literal.ts";

export type Fields = Record<string, unknown>;

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Literal);
}

function dropUndefined(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(dropUndefined);
  if (!isFields(value)) return value;
  const entries = Object.entries(value).filter(([, field]) => field !== undefined);
  return Object.fromEntries(entries.map(([key, field]) => [key, dropUndefined(field)]));
}

/** Compares each `Literal` by its value, so that `2.50` equals 2.5. */
function hasSameValue(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify(a)), JSON.parse(JSON.stringify(b)));
}

function joinComments(...comments: (string | null | undefined)[]): string | undefined {
  return comments.filter(Boolean).join("\n") || undefined;
}

function nodeFor(document: Document, value: unknown): Node {
  const node = document.createNode(value, { aliasDuplicateObjects: false });
  visit(node, {
    // The library's block style can lose spaces at the edge of a line.
    Scalar(_key, scalar) {
      if (/^\s|[ \t]\n|\n[ \t]+$/.test(String(scalar.value))) scalar.type = "QUOTE_DOUBLE";
    },
  });
  return node;
}

function reconcileMap(document: Document, map: YAMLMap, before: Fields, after: Fields): void {
  const pairs = new Map(map.items.map((pair) => [String(pair.key), pair]));
  const dropped = Object.keys(before).filter((key) => !Object.hasOwn(after, key));
  for (const key of dropped) map.delete(pairs.get(key)?.key);
  for (const [key, value] of Object.entries(after)) {
    const pair = pairs.get(key);
    if (pair) pair.value = reconcile(document, pair.value, before[key], value);
    else if (!isDeepStrictEqual(before[key], value)) map.items.push(document.createPair(key, nodeFor(document, value)));
  }
}

function identityOf(item: unknown): unknown {
  const identity = isFields(item) ? (item.url ?? item.id ?? item.name) : item;
  return identity instanceof Literal ? identity.source : identity;
}

function reconcileList(document: Document, list: YAMLSeq, before: unknown[], after: unknown[]): void {
  const nodes = list.items;
  const positions = Map.groupBy(before.keys(), (index) => identityOf(before[index]));
  const origins = after.map((item) => positions.get(identityOf(item))?.shift());
  const kept = new Set(origins);
  // A comment above a removed entry may head the entries after it, so it stays in place.
  let orphaned: string | undefined;
  for (const [index, node] of nodes.entries()) {
    if (!isNode(node)) continue;
    orphaned = joinComments(orphaned, node.commentBefore);
    if (!kept.has(index)) continue;
    node.commentBefore = orphaned;
    orphaned = undefined;
  }
  list.comment = joinComments(orphaned, list.comment);
  list.items = origins.map((origin, index) =>
    origin === undefined
      ? nodeFor(document, after[index])
      : reconcile(document, nodes[origin], before[origin], after[index]),
  );
}

/** Brings a node from one value to another, touching only the parts that differ. */
function reconcile(document: Document, node: unknown, before: unknown, after: unknown): unknown {
  if (isDeepStrictEqual(before, after) || (before instanceof Literal && before.value === after)) return node;
  if (isSeq(node) && Array.isArray(before) && Array.isArray(after)) {
    if (before.length === 0) node.flow = false;
    reconcileList(document, node, before, after);
    return node;
  }
  if (isMap(node) && isFields(before) && isFields(after)) {
    const written = new Set(node.items.map(({ key }) => String(key)));
    const losesMergedKey = Object.keys(before).some((key) => !Object.hasOwn(after, key) && !written.has(key));
    if (node.items.length === 0) node.flow = false;
    if (!losesMergedKey) {
      reconcileMap(document, node, before, after);
      return node;
    }
  }
  const { comment, commentBefore, spaceBefore } = isNode(node) ? node : ({} as Partial<Node>);
  return Object.assign(nodeFor(document, after), { comment, commentBefore, spaceBefore });
}

/** Calls `onAlias` in file order with what each alias stands for now; a node that it returns takes the alias's place. */
function visitAliases(document: Document, onAlias: (alias: Alias, value: unknown) => Node | undefined): void {
  const anchors = new Map<string, { node: Node; value?: unknown }>();
  visit(document, {
    Node(_key, node) {
      if (!isAlias(node)) {
        if (node.anchor) anchors.set(node.anchor, { node });
        return undefined;
      }
      const anchor = anchors.get(node.source);
      if (anchor) anchor.value ??= anchor.node.toJS(document, { maxAliasCount: -1 });
      return onAlias(node, anchor?.value);
    },
  });
}

/** The file's own indents, so that a diff shows the edit alone. */
function styleOf(source: string): ToStringOptions {
  const lines = source.split(/\r?\n/).map((line) => line.split("#", 1).join("").trimEnd());
  const text = lines.filter((line) => line !== "").join("\n");
  const nested = /^[^\s#][^\n]*:\n( +)[^\s#-]/m.exec(text)?.[1];
  const indentSeq = !/^( *)[\w.-]+:\n\1- /m.test(text);
  return {
    indent: indentSeq ? (nested?.length ?? 2) : 2,
    indentSeq,
    lineWidth: 0,
    doubleQuotedMinMultiLineLength: Infinity,
  };
}

function parseForEdit(file: SourceFile): { value: Fields; document: Document } {
  const source = parseYamlSource(file);
  preserveLiterals(source.document);
  const value = parseAt(z.record(z.string(), z.unknown()), expandDocument(source), file.path);
  return { value, document: source.document };
}

/**
 * Gives a YAML file the value that `change` returns, keeping its comments, order, quoting, spelling of numbers and line
 * endings. `change` receives a number such as `007` as a `Literal`.
 */
export function editYaml(file: SourceFile, change: (value: Fields) => Fields): string {
  const { value: before, document } = parseForEdit(file);
  const after = dropUndefined(change(before));
  if (hasSameValue(before, after)) return file.text;

  const meanings = new Map<Alias, unknown>();
  visitAliases(document, (alias, value) => void meanings.set(alias, value));
  const root = isScalar(document.contents) ? null : document.contents;
  document.contents = reconcile(document, root, before, after) as Node;
  // An edit to an anchored entry must not reach the places that alias it.
  visitAliases(document, (alias, value) =>
    isDeepStrictEqual(meanings.get(alias), value) ? undefined : nodeFor(document, meanings.get(alias)),
  );

  const text = withLinesLike(file.text, document.toString(styleOf(file.text)));
  if (hasSameValue(parseForEdit({ path: file.path, text }).value, after)) return text;
  throw faultAt(file.path, "this edit cannot be made without changing other entries; make it by hand");
}
