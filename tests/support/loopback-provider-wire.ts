// The vendors' side of each protocol, written apart from shared/providers so that the two check each other.
import { z } from "zod";
import type { Message } from "../../shared/models/model.ts";

export type Vendor = "openai" | "anthropic" | "bedrock";

export interface Answer {
  text: string;
  finish?: "stop" | "length" | "refusal";
  /** `input` includes the cached tokens, and `output` the reasoning. Each defaults to a quarter of the characters. */
  usage?: { input?: number; output?: number; cacheRead?: number; cacheWrite?: number; reasoning?: number };
  headers?: Record<string, string>;
}

export interface RawResponse {
  status: number;
  headers?: Record<string, string>;
  /** Anything but a string is sent as JSON. */
  body?: unknown;
}

export type Fault = "throttled" | "quota" | "bad_key" | "unknown_model" | "too_long" | "overloaded" | "server_error";

type ErrorRow = [status: number, type: string, message: string, code?: string];

const FAULTS: Record<Vendor, Record<Fault, ErrorRow>> = {
  openai: {
    throttled: [429, "tokens", "Rate limit reached on tokens per min (TPM).", "rate_limit_exceeded"],
    quota: [429, "insufficient_quota", "You exceeded your current quota.", "insufficient_quota"],
    bad_key: [401, "invalid_request_error", "Incorrect API key provided.", "invalid_api_key"],
    unknown_model: [404, "invalid_request_error", "The model does not exist.", "model_not_found"],
    too_long: [400, "invalid_request_error", "The messages are too long.", "context_length_exceeded"],
    overloaded: [503, "server_error", "The server is overloaded.", "server_is_overloaded"],
    server_error: [500, "server_error", "The server had an error."],
  },
  anthropic: {
    throttled: [429, "rate_limit_error", "This request would exceed your rate limit."],
    quota: [400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API."],
    bad_key: [401, "authentication_error", "invalid x-api-key"],
    unknown_model: [404, "not_found_error", "model: unknown"],
    too_long: [400, "invalid_request_error", "prompt is too long: 250000 tokens > 200000 maximum"],
    overloaded: [529, "overloaded_error", "Overloaded"],
    server_error: [500, "api_error", "Internal server error"],
  },
  bedrock: {
    throttled: [429, "ThrottlingException", "Too many tokens, please wait before trying again."],
    quota: [429, "ThrottlingException", "Too many tokens per day, please wait before trying again."],
    bad_key: [403, "UnrecognizedClientException", "The security token included in the request is invalid."],
    unknown_model: [400, "ValidationException", "The provided model identifier is invalid."],
    too_long: [400, "ValidationException", "Input is too long for requested model."],
    overloaded: [503, "ServiceUnavailableException", "Bedrock is unable to process your request."],
    server_error: [500, "InternalServerException", "Internal server error"],
  },
};

function errorResponse(vendor: Vendor, [status, type, message, code]: ErrorRow): RawResponse {
  if (vendor === "openai") return { status, body: { error: { message, type, param: null, code: code ?? null } } };
  if (vendor === "anthropic") return { status, body: { type: "error", error: { type, message } } };
  return { status, headers: { "x-amzn-errortype": type }, body: { message } };
}

export function faultResponse(vendor: Vendor, fault: Fault): RawResponse {
  return errorResponse(vendor, FAULTS[vendor][fault]);
}

export function invalidRequest(vendor: Vendor, message: string): RawResponse {
  return errorResponse(vendor, [400, vendor === "bedrock" ? "ValidationException" : "invalid_request_error", message]);
}

export interface ModelRequest {
  model: string;
  messages: Message[];
  maxOutputTokens: number | undefined;
}

const cap = z.int().positive();
const share = z.number().min(0).max(1).optional();
const textBlocks = z.array(z.object({ text: z.string().min(1) })).min(1);
const asMessages = (role: Message["role"], blocks: { text: string }[] = []) =>
  blocks.map(({ text }) => ({ role, content: text }));
const claudeTakesSampling = (model: string) => !/claude-(opus-4-[78]|\w+-[5-9])/.test(model);

const OpenAiRequest = z
  .strictObject({
    model: z.string(),
    messages: z.array(z.strictObject({ role: z.enum(["system", "user"]), content: z.string() })).min(1),
    max_tokens: cap.optional(),
    max_completion_tokens: cap.optional(),
    temperature: z.number().min(0).max(2).optional(),
    top_p: share,
    reasoning_effort: z.string().optional(),
  })
  .superRefine((body, context) => {
    const reasons = /^(o\d|gpt-[5-9])/.test(body.model) && !body.model.includes("-chat");
    const unsupported = [
      ...(reasons ? ["max_tokens"] : []),
      ...(reasons && body.reasoning_effort !== "none" ? ["temperature", "top_p"] : []),
      ...(body.model.startsWith("gpt-4") ? ["reasoning_effort"] : []),
    ].find((name) => name in body);
    if (unsupported) context.addIssue(`Unsupported parameter: '${unsupported}' is not supported with this model.`);
  })
  .transform(({ model, messages, ...body }) => ({
    model,
    messages,
    maxOutputTokens: body.max_completion_tokens ?? body.max_tokens,
  }));

function checkClaudeSampling(model: string, values: (number | undefined)[], context: z.RefinementCtx) {
  const given = values.filter((value) => value !== undefined).length;
  if (given > 0 && !claudeTakesSampling(model))
    context.addIssue("`temperature` and `top_p` are deprecated for this model.");
  if (given > 1 && model.includes("claude")) context.addIssue("`temperature` and `top_p` cannot both be specified.");
}

const AnthropicRequest = z
  .strictObject({
    model: z.string(),
    max_tokens: cap,
    system: z.union([z.string().transform((text) => [{ text }]), textBlocks]).optional(),
    messages: z.array(z.strictObject({ role: z.literal("user"), content: z.string().min(1) })).min(1),
    temperature: share,
    top_p: share,
    output_config: z.strictObject({ effort: z.string() }).optional(),
  })
  .superRefine((body, context) => {
    checkClaudeSampling(body.model, [body.temperature, body.top_p], context);
    if (body.output_config && /haiku-4|sonnet-4-5/.test(body.model))
      context.addIssue("This model does not support the effort parameter.");
  })
  .transform((body) => ({
    model: body.model,
    messages: [...asMessages("system", body.system), ...body.messages],
    maxOutputTokens: body.max_tokens,
  }));

const BedrockRequest = z
  .strictObject({
    modelId: z.string(),
    system: textBlocks.optional(),
    messages: z.tuple([z.strictObject({ role: z.literal("user"), content: textBlocks })]),
    inferenceConfig: z.strictObject({ maxTokens: cap.optional(), temperature: share, topP: share }).default({}),
    additionalModelRequestFields: z.json().optional(),
  })
  .superRefine(({ modelId, inferenceConfig: { temperature, topP } }, context) =>
    checkClaudeSampling(modelId, [temperature, topP], context),
  )
  .transform((body) => ({
    model: body.modelId,
    messages: [...asMessages("system", body.system), ...asMessages("user", body.messages[0].content)],
    maxOutputTokens: body.inferenceConfig.maxTokens,
  }));

export const REQUEST_SCHEMAS: Record<Vendor, z.ZodType<ModelRequest>> = {
  openai: OpenAiRequest,
  anthropic: AnthropicRequest,
  bedrock: BedrockRequest,
};

export function answerResponse(
  vendor: Vendor,
  call: { model: string; inputTokens: number },
  answer: Answer,
): RawResponse {
  const { text, finish = "stop", headers } = answer;
  const {
    input = call.inputTokens,
    output = Math.ceil(text.length / 4),
    cacheRead = 0,
    cacheWrite = 0,
    reasoning = 0,
  } = answer.usage ?? {};
  const uncached = input - cacheRead - cacheWrite;
  const refused = finish === "refusal";
  const bodies = {
    openai: () => ({
      id: "chatcmpl-loopback",
      object: "chat.completion",
      model: call.model,
      choices: [
        {
          index: 0,
          message: { role: "assistant", content: refused ? null : text, refusal: refused ? text : null },
          finish_reason: refused ? "stop" : finish,
        },
      ],
      usage: {
        prompt_tokens: input,
        completion_tokens: output,
        total_tokens: input + output,
        prompt_tokens_details: { cached_tokens: cacheRead, cache_write_tokens: cacheWrite },
        completion_tokens_details: { reasoning_tokens: reasoning },
      },
    }),
    anthropic: () => ({
      id: "msg_loopback",
      type: "message",
      role: "assistant",
      model: call.model,
      content: [...(reasoning ? [{ type: "thinking", thinking: "Let me see." }] : []), { type: "text", text }],
      stop_reason: { stop: "end_turn", length: "max_tokens", refusal: "refusal" }[finish],
      usage: {
        input_tokens: uncached,
        output_tokens: output,
        cache_read_input_tokens: cacheRead,
        cache_creation_input_tokens: cacheWrite || null,
      },
    }),
    bedrock: () => ({
      output: {
        message: {
          role: "assistant",
          content: [...(reasoning ? [{ reasoningContent: { reasoningText: { text: "Let me see." } } }] : []), { text }],
        },
      },
      stopReason: { stop: "end_turn", length: "max_tokens", refusal: "content_filtered" }[finish],
      usage: {
        inputTokens: uncached,
        outputTokens: output,
        totalTokens: input + output,
        cacheReadInputTokens: cacheRead,
        cacheWriteInputTokens: cacheWrite,
      },
    }),
  };
  return { status: 200, headers, body: bodies[vendor]() };
}
