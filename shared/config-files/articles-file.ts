import type { FilePiece } from "../config/catalog.ts";
import { ArticleSnapshot } from "../datasets/article-files.ts";
import type { HashedSnapshot, Placed } from "../datasets/sync.ts";
import { sha256 } from "../hash.ts";
import { readChunks, readRange } from "./disk.ts";
import { toPieces } from "./file-pieces.ts";
import { parseJson, splitJsonList } from "./json-list.ts";
import { faultAt, MAX_DATA_FILE_BYTES } from "./source.ts";

/** Ways to read a text when it is wanted, by its hash. */
export type TextReaders = Map<string, () => string>;

export interface ArticlesFile {
  snapshots: Placed<HashedSnapshot>[];
  /** Of the listed articles. */
  readers: TextReaders;
  pieces: FilePiece[];
}

function readerOf(path: string, start: number, length: number, hash: string): () => string {
  return () => {
    try {
      const { content } = ArticleSnapshot.parse(JSON.parse(readRange(path, start, length)));
      if (sha256(content) === hash) return content;
    } catch {
      // The entry was sound a moment ago.
    }
    throw faultAt(path, "changed while it was being read; try again");
  };
}

/** Keeps where each article is and not its text, so that memory does not grow with the size of a dataset. */
export function readArticlesFile(path: string, listedUrls: ReadonlySet<string>): ArticlesFile {
  const file: ArticlesFile = { snapshots: [], readers: new Map(), pieces: [] };
  const entries = splitJsonList(path, readChunks(path, MAX_DATA_FILE_BYTES, { ignoreBOM: true }));
  let offset = 0;
  let next = entries.next();
  for (; !next.done; next = entries.next()) {
    const { gap, json } = next.value;
    const { value, place } = parseJson(path, next.value, ArticleSnapshot);
    const { content, ...rest } = value;
    const text_sha256 = sha256(content);
    file.snapshots.push({ value: { ...rest, text_sha256, text_chars: content.length }, place });

    const [start, length] = [offset + Buffer.byteLength(gap), Buffer.byteLength(json)];
    offset = start + length;
    const isListed = listedUrls.has(rest.url);
    if (isListed) file.readers.set(text_sha256, readerOf(path, start, length, text_sha256));
    // A slice of a string would keep the whole of it in memory.
    file.pieces.push(...structuredClone(isListed ? toPieces(gap + json, content, text_sha256) : [gap + json]));
  }
  file.pieces.push(next.value);
  return file;
}
