import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { ForbiddenError, UnauthenticatedError } from "../../shared/access/caller.ts";
import { BadInputError, ConflictError, NotFoundError, UnavailableError } from "../../shared/errors.ts";

/** Subclasses come before their parents. */
const STATUSES = [
  [UnauthenticatedError, 401],
  [ForbiddenError, 403],
  [NotFoundError, 404],
  [ConflictError, 409],
  [BadInputError, 422],
  [UnavailableError, 503],
] as const;

/** Null for a fault of ours, whose message is for the log and not for the caller. */
export function statusOf(error: Error): ContentfulStatusCode | null {
  if (error instanceof HTTPException) return error.status;
  return STATUSES.find(([kind]) => error instanceof kind)?.[1] ?? null;
}
