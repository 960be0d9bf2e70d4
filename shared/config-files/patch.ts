import { posix } from "node:path";
import { formatPatch, structuredPatch } from "diff";
import type { Patch } from "../datasets/records.ts";
import { BadInputError } from "../errors.ts";
import { type FileChange, type FileReader, MEGABYTE } from "./source.ts";

const BYTE_ORDER_MARK = "\uFEFF";
/** Inside what one Lambda reply can hold, and API Gateway's time. */
const MAX_PATCH_BYTES = 2 * MEGABYTE;
const DIFF_TIMEOUT_MS = 8000;

function tooLarge(): BadInputError {
  return new BadInputError("The patch would be too large; make this edit with `plumbline dataset accept` or `add`");
}

function diffFile(path: string, before: string | undefined, after: string): string {
  const isCreate = before === undefined;
  const options = { context: 3, timeout: DIFF_TIMEOUT_MS };
  const from = isCreate ? "/dev/null" : `a/${path}`;
  const patch = structuredPatch(from, `b/${path}`, before ?? "", after, undefined, undefined, options);
  if (!patch) throw tooLarge();
  return formatPatch({ ...patch, isGit: true, isCreate });
}

/** What `edit` would do to these files, as a git patch. Their paths start at `folder`. */
export function patchFor(
  folder: string,
  files: ReadonlyMap<string, string>,
  edit: (read: FileReader) => FileChange[],
): Patch {
  const markOf = (path: string): string => (files.get(path)?.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "");
  const changes = edit((path) => {
    const text = files.get(path)?.slice(markOf(path).length);
    return text === undefined ? undefined : { path, text };
  }).filter(({ before, after }) => before !== after);
  const patch = changes
    .map(({ path, after }) => diffFile(posix.join(folder, path), files.get(path), markOf(path) + after))
    .join("");
  if (Buffer.byteLength(patch) > MAX_PATCH_BYTES) throw tooLarge();
  return { files: changes.map(({ path }) => posix.join(folder, path)), patch };
}
