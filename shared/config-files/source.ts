import type { z } from "zod";
import { BadInputError, describeIssue } from "../errors.ts";

export interface SourceFile {
  path: string;
  text: string;
}

/** One file of an edit. `path` starts at the config folder, and a new file has no `before`. */
export interface FileChange {
  path: string;
  before: string | undefined;
  after: string;
}

/** Gives a file by its path from the config folder, if it is there. */
export type FileReader = (path: string) => SourceFile | undefined;

export const MEGABYTE = 1024 * 1024;
export const MAX_FILE_BYTES = 16 * MEGABYTE;
/** For the files that hold a whole dataset's text. */
export const MAX_DATA_FILE_BYTES = 500 * MEGABYTE;
const MAX_DEPTH = 64;

/** `place` is a path, or `path:line`. */
export function faultAt(place: string, message: string): BadInputError {
  return new BadInputError(`${place}: ${message}`.replace(/[\r\n]+/g, " "));
}

export function withLinesLike(model: string, unixText: string): string {
  return model.includes("\r\n") ? unixText.replaceAll("\n", "\r\n") : unixText;
}

export function countNewlines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** Aliases let a short file stand for a huge or endless value, so the value is measured as it would expand. */
export function refuseOversized(value: unknown, place: string): void {
  let size = 0;
  function measure(part: unknown, depth: number): void {
    if (depth > MAX_DEPTH) throw faultAt(place, `nested more than ${MAX_DEPTH} levels deep; flatten it`);
    size += typeof part === "string" ? part.length + 8 : 8;
    if (size > 2 * MAX_FILE_BYTES) throw faultAt(place, "expands to more than 32 MB; split it, or use fewer aliases");
    if (part && typeof part === "object") for (const child of Object.values(part)) measure(child, depth + 1);
  }
  measure(value, 0);
}

/** Plainer words than zod's for the two commonest slips. */
export const PLAIN_MESSAGES: z.core.ParseContext<z.core.$ZodIssue> = {
  error(issue) {
    if (issue.code === "invalid_type" && (issue.input === undefined || issue.input === null)) {
      return `missing or empty; give a value (${issue.expected})`;
    }
    if (issue.code !== "unrecognized_keys") return undefined;
    const known = issue.inst && "shape" in issue.inst ? Object.keys(issue.inst.shape as object) : [];
    return `unknown key "${issue.keys[0]}"; ${known.length > 0 ? `use one of ${known.join(", ")}` : "remove it"}`;
  },
};

export function parseAt<Schema extends z.ZodType>(schema: Schema, value: unknown, place: string): z.output<Schema> {
  const parsed = schema.safeParse(value, PLAIN_MESSAGES);
  if (!parsed.success) throw faultAt(place, describeIssue(parsed.error));
  return parsed.data;
}
