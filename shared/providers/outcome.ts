import { parseJson } from "../extraction/json.ts";
import type { Exchange, Protocol, Reply, WireRequest, WireResponse } from "../models/exchange.ts";
import type { Failure } from "../scoring/failure.ts";
import type { Endpoint } from "./endpoint.ts";
import { providerFailure, targetFailure } from "./protocols/errors.ts";
import { MODEL_PROTOCOLS } from "./protocols/index.ts";
import { readRate } from "./protocols/rate-headers.ts";

/** What came back for a request: a response of any status, or the reason that there is none. */
export type Outcome = { response: WireResponse } | { failure: Failure; isDisconnected?: boolean };

type Reading = Pick<Exchange, "reply" | "failure">;

function failureOfReply({ text, finish_reason, provider_finish_reason }: Reply): Failure | null {
  if (finish_reason === "refusal") return { reason: "refused", message: "The model refused to answer" };
  if (finish_reason === "length") {
    const message = `The reply was cut off (${provider_finish_reason}); raise parameters.max_output_tokens or shorten the input`;
    return { reason: "truncated", message };
  }
  return text.trim() === "" ? { reason: "empty", message: "The reply holds no text" } : null;
}

function readTargetResponse(response: WireResponse): Reading {
  const failure = targetFailure(response);
  if (failure) return { reply: null, failure };
  const reply: Reply = { text: response.body, finish_reason: "stop", provider_finish_reason: null, usage: null };
  return { reply, failure: failureOfReply(reply) };
}

/** Pure, so a stored response can be read again and checked against the reply that was stored with it. */
export function readResponse(protocol: Protocol, response: WireResponse): Reading {
  if (protocol === "http-target") return readTargetResponse(response);
  const json = parseJson(response.body);
  const failure = providerFailure(response, json);
  if (failure) return { reply: null, failure };
  const reply = MODEL_PROTOCOLS[protocol].reply.safeParse(json).data;
  if (reply) return { reply, failure: failureOfReply(reply) };
  const message = `HTTP ${response.status}: the body is not a finished ${protocol} reply; check the base URL`;
  return { reply: null, failure: { reason: "provider_error", message } };
}

export function toExchange(
  { provider, model, protocol, url }: Endpoint,
  request: WireRequest,
  outcome: Outcome,
  timing: { startedAt: number; durationMs: number },
): Exchange {
  const response = "response" in outcome ? outcome.response : null;
  const { reply, failure } =
    "response" in outcome ? readResponse(protocol, outcome.response) : { reply: null, ...outcome };
  return {
    provider,
    model,
    protocol,
    started_at: new Date(timing.startedAt).toISOString(),
    duration_ms: Math.ceil(timing.durationMs),
    request: { ...request, url },
    response,
    reply,
    failure,
    ...("failure" in outcome && outcome.isDisconnected && { is_disconnected: true }),
    rate: readRate(response?.headers ?? {}, failure?.message ?? "", timing.startedAt + timing.durationMs),
  };
}
