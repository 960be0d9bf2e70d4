import { z } from "zod";
import { isJsonObject, type JsonObject, parseJson } from "../extraction/json.ts";
import { MAX_NESTING } from "../extraction/json-blocks.ts";
import { sha256 } from "../hash.ts";
import { costOf } from "../models/cost.ts";
import type { Protocol, WireResponse } from "../models/exchange.ts";
import { estimateTokens, type Message, type Section } from "../models/model.ts";
import { sum } from "../numbers.ts";
import { readResponse } from "../providers/outcome.ts";
import { readMessages } from "../providers/request.ts";
import type { Attempt } from "../runs/execution.ts";
import type { AttemptBrief, Bundle, BundleAttempt, LlmRequest, LlmResponse } from "./bundle.ts";
import { canonicalHash, isNestedWithin } from "./canonical.ts";

/** All that a request's readable fields are worked out from. */
interface SentRequest {
  provider: string;
  model: string;
  protocol: Protocol;
  url: string;
  body: string;
  sections: Section[];
}

const setting = z.number().optional();
const Effort = z.object({ effort: z.string() }).optional();
const EffortFields = z.object({ reasoning_effort: z.string().optional(), output_config: Effort, reasoning: Effort });

/** Each protocol's spelling of the same four parameters. */
const SentParameters = EffortFields.extend({
  temperature: setting,
  top_p: setting,
  max_tokens: setting,
  max_completion_tokens: setting,
  inferenceConfig: z.object({ temperature: setting, topP: setting, maxTokens: setting }).optional(),
  additionalModelRequestFields: EffortFields.optional(),
}).transform(({ inferenceConfig: converse, ...body }) => {
  const { reasoning_effort, output_config, reasoning } = body.additionalModelRequestFields ?? body;
  return {
    temperature: body.temperature ?? converse?.temperature ?? null,
    top_p: body.top_p ?? converse?.topP ?? null,
    max_tokens: body.max_tokens ?? body.max_completion_tokens ?? converse?.maxTokens ?? null,
    reasoning_effort: reasoning_effort ?? (output_config ?? reasoning)?.effort ?? null,
  };
});

/** The body as text around its messages. Unlike an object, this survives a tool that reorders keys. */
function templateOf(body: string, messages: Message[]): LlmRequest["wire_template"] {
  const template: LlmRequest["wire_template"] = [];
  let position = 0;
  for (const [index, { content }] of messages.entries()) {
    const literal = JSON.stringify(content);
    const at = body.indexOf(literal, position);
    if (at === -1) continue;
    template.push(body.slice(position, at), index);
    position = at + literal.length;
  }
  return [...template, body.slice(position)];
}

export function rebuildBody({ wire_template, messages }: LlmRequest): string {
  return wire_template
    .map((part) => (typeof part === "string" ? part : JSON.stringify(messages[part]?.content ?? null)))
    .join("");
}

function envelopeOf(payload: JsonObject, messages: Message[]): LlmRequest["provider_payload_verbatim"] {
  if (!Array.isArray(payload.messages)) return payload;
  const reference = {
    _ref: "llm_request.messages",
    _count: messages.length,
    _sha256: canonicalHash(messages),
    _note: "The text is in messages; wire_template puts it back.",
  };
  return { ...payload, messages: reference };
}

export function describeRequest({ provider, model, protocol, url, body, sections }: SentRequest): LlmRequest {
  const messages = readMessages(protocol, body);
  const parsed = parseJson(body);
  const payload = isJsonObject(parsed) ? parsed : {};
  return {
    provider,
    model: protocol !== "http-target" && typeof payload.model === "string" ? payload.model : model,
    protocol,
    parameters: SentParameters.parse(payload),
    messages,
    sections,
    raw_payload: payload,
    payload_sha256: canonicalHash(payload),
    reconstructed: false,
    wire_sha256: sha256(body),
    wire_template: templateOf(body, messages),
    runtime_messages_verbatim: {
      is_verbatim_wire_copy: true,
      source_field: "llm_request.messages",
      source_sha256: canonicalHash(messages),
      message_count: messages.length,
      note: "Read from the bytes that were sent. In a slim bundle, put the inputs back before hashing.",
    },
    provider_payload_verbatim: envelopeOf(payload, messages),
    provider_url: url,
    post_augmentation_prompt_tokens: estimateTokens(sum(messages.map(({ content }) => content.length))),
    orchestration_injected_sections: sections.map(({ name }) => name),
  };
}

export function describeResponse(protocol: Protocol, response: WireResponse): LlmResponse {
  const { reply } = readResponse(protocol, response);
  const json = parseJson(response.body);
  const raw = json !== undefined && isNestedWithin(json, MAX_NESTING) ? json : response.body;
  const usage = reply?.usage;
  return {
    text_output: reply?.text ?? null,
    finish_reason: reply?.finish_reason ?? "error",
    provider_finish_reason: reply?.provider_finish_reason ?? null,
    usage: usage
      ? {
          ...usage,
          prompt_tokens: usage.input_tokens,
          completion_tokens: usage.output_tokens,
          total_tokens: usage.input_tokens + usage.output_tokens,
        }
      : null,
    status: response.status,
    headers: response.headers,
    raw_response: raw,
    response_sha256: canonicalHash(raw),
    wire_body: response.body,
    wire_sha256: sha256(response.body),
    reconstructed: false,
  };
}

export function requestOf({ exchange, sections }: Attempt): LlmRequest {
  return describeRequest({ ...exchange, ...exchange.request, sections });
}

export function responseOf({ exchange: { protocol, response } }: Attempt): LlmResponse | null {
  return response && describeResponse(protocol, response);
}

export function briefOf({ attempt, role, delivery, exchange, price }: Attempt): AttemptBrief {
  const { provider, model, started_at, duration_ms, response, reply, failure } = exchange;
  return {
    attempt,
    role,
    delivery,
    provider,
    model,
    started_at,
    duration_ms,
    http_status: response?.status ?? null,
    finish_reason: reply?.finish_reason ?? null,
    usage: reply?.usage ?? null,
    list_cost_usd: reply && costOf(reply.usage, price),
    failure,
  };
}

/** Retries send the same bytes, which appear once. The `headline` attempt's call is at the top of the bundle. */
export function describeAttempts(attempts: Attempt[], headline: Attempt | undefined): BundleAttempt[] {
  const shown = new Set(headline && [sha256(headline.exchange.request.body)]);
  return attempts.map((attempt) => {
    const { url, headers, body } = attempt.exchange.request;
    const hash = sha256(body);
    const isNew = !shown.has(hash);
    shown.add(hash);
    return {
      ...briefOf(attempt),
      provider_url: url,
      request_headers: headers,
      request_sha256: hash,
      ...(isNew && { llm_request: requestOf(attempt) }),
      ...(attempt !== headline && { llm_response: responseOf(attempt) }),
    };
  });
}

/** One attempt, with its request and response wherever in the bundle they are. */
export interface Call {
  attempt: BundleAttempt;
  role: BundleAttempt["role"];
  request: LlmRequest | undefined;
  response: LlmResponse | null;
}

export function callsOf({ attempts, llm_request, llm_response, workflow }: Bundle): Call[] {
  const requests = [llm_request, ...attempts.map((attempt) => attempt.llm_request)];
  const byHash = new Map(requests.flatMap((request) => (request ? [[request.wire_sha256, request] as const] : [])));
  return attempts.map((attempt) => ({
    attempt,
    role: attempt.role,
    request: byHash.get(attempt.request_sha256),
    response: attempt.attempt === workflow.attempt ? llm_response : (attempt.llm_response ?? null),
  }));
}
