import { closeSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { BadInputError, messageOf } from "../errors.ts";
import { faultAt, MAX_FILE_BYTES, MEGABYTE, type SourceFile } from "./source.ts";

function describeReadError(error: unknown): string {
  const { code } = error as NodeJS.ErrnoException;
  if (code === "ERR_ENCODING_INVALID_ENCODED_DATA") return "not UTF-8 text; save it as UTF-8";
  if (code === "ENOENT") return "no such file; check the path";
  if (code === "EISDIR") return "is a folder; name a file";
  return `cannot be read (${messageOf(error)})`;
}

/** A file's text, a piece at a time, without its byte-order mark unless `ignoreBOM` keeps that as text. */
export function* readChunks(path: string, maxBytes: number, { ignoreBOM = false } = {}): Generator<string> {
  let descriptor: number | undefined;
  try {
    const tooLarge = `larger than the limit of ${maxBytes / MEGABYTE} MB; split it`;
    if (statSync(path).size > maxBytes) throw faultAt(path, tooLarge);
    descriptor = openSync(path, "r");
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM });
    const buffer = Buffer.allocUnsafe(MEGABYTE / 4);
    for (let total = 0, length = -1; length !== 0; total += length) {
      // A pipe has no size to check beforehand.
      if (total > maxBytes) throw faultAt(path, tooLarge);
      length = readSync(descriptor, buffer);
      yield decoder.decode(buffer.subarray(0, length), { stream: length > 0 });
    }
  } catch (error) {
    throw error instanceof BadInputError ? error : faultAt(path, describeReadError(error));
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export function readRange(path: string, start: number, length: number): string {
  const descriptor = openSync(path, "r");
  try {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.toString("utf8", 0, readSync(descriptor, buffer, 0, length, start));
  } finally {
    closeSync(descriptor);
  }
}

export function readSource(path: string, maxBytes: number = MAX_FILE_BYTES): SourceFile {
  return { path, text: [...readChunks(path, maxBytes)].join("") };
}

/** The paths in a folder, sorted, without hidden ones. A folder that is not there has none. */
export function listFolder(folder: string): string[] {
  try {
    const names = readdirSync(folder).filter((name) => !name.startsWith("."));
    return names.sort().map((name) => join(folder, name));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return [];
    throw faultAt(folder, describeReadError(error));
  }
}
