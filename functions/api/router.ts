import { OpenAPIHono } from "@hono/zod-openapi";
import type { MiddlewareHandler } from "hono";
import { z } from "zod";
import { type AccessRole, assertRole, type Caller } from "../../shared/access/caller.ts";
import { BadInputError, describeIssue } from "../../shared/errors.ts";
import type { VariableSelector } from "../../shared/runs/launch-variables.ts";
import type { Services } from "../../shared/services.ts";

export interface ApiEnv {
  Variables: { services: Services; caller: Caller; selectVariables: VariableSelector };
}

const ErrorBody = z.object({ detail: z.string() });

export function newRouter(): OpenAPIHono<ApiEnv> {
  return new OpenAPIHono<ApiEnv>({
    defaultHook(result) {
      if (!result.success) throw new BadInputError(describeIssue(result.error));
    },
  });
}

/** Reading needs a viewer and all else an operator, everywhere. A route adds this to ask for more. */
export function requireRole(role: AccessRole): MiddlewareHandler<ApiEnv> {
  return async (c, next) => {
    assertRole(c.var.caller, role);
    await next();
  };
}

/** No route takes a repeated query parameter; a list is one comma-separated value. */
export const refuseRepeatedQuery: MiddlewareHandler<ApiEnv> = async (c, next) => {
  const [name] = Object.entries(c.req.queries()).find(([, values = []]) => values.length > 1) ?? [];
  if (name !== undefined) throw new BadInputError(`${name}: this query parameter is repeated; give it once`);
  await next();
};

type JsonContent<Schema> = { content: { "application/json": { schema: Schema } } };

export function jsonBody<Schema extends z.ZodType>(schema: Schema): JsonContent<Schema> & { required: true } {
  return { required: true, content: { "application/json": { schema } } };
}

/** Documented but left out of the type, since handlers throw a refusal and never return it. */
export const REFUSALS: object = {
  "4XX": { description: "Refused", content: { "application/json": { schema: ErrorBody } } },
};

export function replies<Schema extends z.ZodType>(
  schema: Schema,
): { 200: JsonContent<Schema> & { description: string } } {
  return { 200: { description: "OK", content: { "application/json": { schema } } }, ...REFUSALS };
}

/** An id or a version number in a path or query. */
export const Id = z.coerce.number<string | number>("give a whole number").int().positive().max(999_999_999_998);
export const IdParam = z.object({ id: Id });
export const Flag = z.stringbool().default(false);
export const SubagentQuery = z.object({
  subagent: z.string("name a dataset").describe("A dataset's name, its agent's or an alias, in any case."),
});

export function pageSize(usual: number, most: number): z.ZodDefault<z.ZodCoercedNumber<string | number>> {
  return z.coerce.number<string | number>("give a whole number").int().min(1).max(most).default(usual);
}
