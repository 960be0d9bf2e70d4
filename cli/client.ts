import { type ClientResponse, hc } from "hono/client";
import type { EvaluationsApi } from "../functions/api/app.ts";
import { BadInputError, UnavailableError } from "../shared/errors.ts";

export type Api = ReturnType<typeof hc<EvaluationsApi>>;

/** Every reply that is not a success is thrown, as bad input or as a fault of the server's. */
export function throwingRefusals(url: string, send: typeof fetch): typeof fetch {
  return async (input, init) => {
    const response = await send(input, init);
    if (response.ok) return response;
    const body = (await response.json().catch(() => ({}))) as { detail?: unknown };
    const detail = typeof body.detail === "string" ? body.detail : `${url} answered HTTP ${response.status}`;
    throw response.status < 500 ? new BadInputError(detail) : new UnavailableError(detail);
  };
}

export function createClient(url: string, send: typeof fetch): Api {
  return hc<EvaluationsApi>(`${url}/api/evaluations`, { fetch: throwingRefusals(url, send) });
}

export async function read<Body>(pending: Promise<ClientResponse<Body, 200, "json">>): Promise<Body> {
  return (await pending).json() as Promise<Body>;
}
