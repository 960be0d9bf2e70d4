import { z } from "zod";

/** Each role may do all that the ones before it may. */
export const AccessRole = z.enum(["viewer", "operator", "admin"]);
export type AccessRole = z.infer<typeof AccessRole>;

/** What a credential is for. One that is made for either is refused by the other. */
export const Audience = z.enum(["api", "mcp"]);
export type Audience = z.infer<typeof Audience>;

export const Caller = z.object({
  id: z.string().describe("As it appears in audit events."),
  role: AccessRole,
  token_id: z.string().optional().describe("Set when the caller is an API token."),
});
export type Caller = z.infer<typeof Caller>;

export class UnauthenticatedError extends Error {
  override name = "UnauthenticatedError";
}

export class ForbiddenError extends Error {
  override name = "ForbiddenError";
}

/** Throws UnauthenticatedError unless the request proves who made it. */
export type Authenticate = (request: Request) => Promise<Caller>;

export function assertRole(caller: Caller, needed: AccessRole): void {
  if (AccessRole.options.indexOf(caller.role) >= AccessRole.options.indexOf(needed)) return;
  throw new ForbiddenError(`This needs the ${needed} role, and yours is ${caller.role}; ask an admin`);
}
