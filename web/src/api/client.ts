import { type ClientResponse, hc, type InferResponseType } from "hono/client";
import type { EvaluationsApi } from "../../../functions/api/app.ts";
import { authHeaders } from "../session/auth-headers.ts";

export class ApiError extends Error {
  override name = "ApiError";
  /** Null when the server never answered. */
  readonly status: number | null;

  constructor(message: string, status: number | null) {
    super(message);
    this.status = status;
  }
}

/** The server understood, and would give the same answer again. */
export function isRefusal(error: Error | null): boolean {
  return error instanceof ApiError && [400, 404, 422].includes(error.status ?? 0);
}

/** Every request goes through here: it carries the session, and whatever is not a success is thrown. */
async function send(input: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  const headers = new Headers(init?.headers);
  for (const [name, value] of Object.entries(await authHeaders())) headers.set(name, value);
  const response = await fetch(input, { ...init, headers }).catch(() => {
    throw new ApiError("The server did not answer; check that it is running, and your connection", null);
  });
  if (response.ok) return response;
  const { detail } = (await response.json().catch(() => ({}))) as { detail?: unknown };
  const message = typeof detail === "string" ? detail : `The server answered HTTP ${response.status}`;
  throw new ApiError(message, response.status);
}

export const api = hc<EvaluationsApi>(`${location.origin}/api/evaluations`, { fetch: send });

/** The body of a route's reply, as in `Reply<typeof api.runs.$get>`. */
export type Reply<Route> = InferResponseType<Route, 200>;

export async function read<Body>(pending: Promise<ClientResponse<Body, 200, "json">>): Promise<Body> {
  return (await pending).json() as Promise<Body>;
}
