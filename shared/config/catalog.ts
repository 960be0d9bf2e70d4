import { z } from "zod";
import { type Case, Dataset } from "../datasets/dataset.ts";
import { ModelSettings } from "../models/settings.ts";
import { Agents } from "./agent.ts";

/** Everything that a config folder defines, apart from the cases' text. */
export const Catalog = z.object({
  datasets: z.array(Dataset),
  agents: Agents,
  /** Markdown, by file name. */
  contracts: z.record(z.string(), z.string()),
  models: ModelSettings,
});
export type Catalog = z.infer<typeof Catalog>;

/** Case text by its SHA-256. */
export type CaseTexts = Pick<ReadonlyMap<string, string>, "get" | "keys">;

/** A stretch of a file, or the place of a case's text as a JSON string, with or without `\u` escapes. */
export const FilePiece = z.union([z.string(), z.object({ text_sha256: z.hash("sha256"), ascii: z.boolean() })]);
export type FilePiece = z.infer<typeof FilePiece>;

/** The extractors' dataset files byte for byte, so that a server can write patches for them. */
export const DatasetFiles = z.object({
  /** The config folder's path in its git repository. */
  folder: z.string(),
  files: z.record(z.string(), z.array(FilePiece)),
});
export type DatasetFiles = z.infer<typeof DatasetFiles>;

/** What is published of a config folder, apart from the cases' text. */
export const Publication = z.object({ catalog: Catalog, files: DatasetFiles.nullable() });
export type Publication = z.infer<typeof Publication>;

/** Each text with its hash, read one at a time. */
export function* eachText(texts: CaseTexts, hashes: Iterable<string> = texts.keys()): Generator<[string, string]> {
  for (const hash of hashes) {
    const text = texts.get(hash);
    if (text !== undefined) yield [hash, text];
  }
}

export function textHashesOf(datasets: readonly { cases: readonly Case[] }[]): Set<string> {
  return new Set(datasets.flatMap(({ cases }) => cases.map(({ text_sha256 }) => text_sha256)));
}
