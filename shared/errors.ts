import type { z } from "zod";

/** A fault that the caller can fix. Its message is one line that names the file or field, and the fix. */
export class BadInputError extends Error {
  override name = "BadInputError";
}

export class NotFoundError extends BadInputError {
  override name = "NotFoundError";
}

/** The request is well formed, but what is stored now does not allow it. */
export class ConflictError extends BadInputError {
  override name = "ConflictError";
}

/** Something that we depend on did not answer; the same request may work later. */
export class UnavailableError extends Error {
  override name = "UnavailableError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function describeIssue(error: z.ZodError): string {
  const [issue] = error.issues;
  if (!issue) return error.message;
  return issue.path.length > 0 ? `${issue.path.join(".")}: ${issue.message}` : issue.message;
}

/** Parses outside data, naming `source` and the first bad field when it does not fit. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, value: unknown, source: string): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new BadInputError(`${source}: ${describeIssue(parsed.error)}`);
  return parsed.data;
}
