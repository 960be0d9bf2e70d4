import { z } from "zod";
import type { Reply } from "../../models/exchange.ts";
import { Message, type Usage } from "../../models/model.ts";
import { isOpenAiReasoningModel } from "../../models/parameters.ts";
import {
  JSON_HEADERS,
  type ModelCall,
  type ModelProtocol,
  OptionalTokenCount,
  readFinish,
  TokenCount,
} from "./protocol.ts";

const CompletionUsage = z
  .object({
    prompt_tokens: TokenCount,
    completion_tokens: TokenCount,
    total_tokens: OptionalTokenCount,
    prompt_tokens_details: z
      .object({ cached_tokens: OptionalTokenCount, cache_write_tokens: OptionalTokenCount })
      .nullish(),
    completion_tokens_details: z.object({ reasoning_tokens: OptionalTokenCount }).nullish(),
  })
  .transform(
    (usage): Usage => ({
      input_tokens: usage.prompt_tokens,
      // Some compatible servers bill reasoning but count it only in the total.
      output_tokens: Math.max(usage.completion_tokens, usage.total_tokens - usage.prompt_tokens),
      cache_read_tokens: usage.prompt_tokens_details?.cached_tokens ?? 0,
      cache_write_tokens: usage.prompt_tokens_details?.cache_write_tokens ?? 0,
      reasoning_tokens: usage.completion_tokens_details?.reasoning_tokens ?? 0,
    }),
  );

const ContentParts = z
  .array(z.object({ type: z.string(), text: z.string().optional() }))
  .transform((parts) => parts.map((part) => (part.type === "text" ? part.text : "")).join(""));

const Choice = z.object({
  message: z.object({ content: z.union([z.string(), ContentParts]).nullish(), refusal: z.string().nullish() }),
  // A gateway whose upstream fails mid-reply sends the part that it has, with this reason.
  finish_reason: z
    .string()
    .refine((reason) => reason !== "error")
    .nullish(),
});

const Completion = z
  .object({ choices: z.tuple([Choice], z.unknown()), usage: CompletionUsage.nullable().catch(null) })
  .transform(({ choices: [{ message, finish_reason }], usage }): Reply => {
    const reply = { text: message.content ?? "", ...readFinish(finish_reason), usage };
    return message.refusal ? { ...reply, text: message.refusal, finish_reason: "refusal" } : reply;
  });

function chatBody({ model, prompt, parameters }: ModelCall, capField: "max_tokens" | "max_completion_tokens"): object {
  return {
    model,
    messages: prompt.messages.map(({ role, content }) => ({ role, content })),
    [capField]: parameters.max_output_tokens,
    temperature: parameters.temperature,
    top_p: parameters.top_p,
    reasoning_effort: parameters.reasoning_effort,
  };
}

export const openAi: ModelProtocol = {
  headers: JSON_HEADERS,
  buildBody: (call) => chatBody(call, "max_completion_tokens"),
  messages: z.object({ messages: z.array(Message) }).transform((body) => body.messages),
  reply: Completion,
};

/** Local servers read only `max_tokens`, which OpenAI's reasoning models reject wherever they are hosted. */
export const openAiCompatible: ModelProtocol = {
  ...openAi,
  buildBody: (call) => chatBody(call, isOpenAiReasoningModel(call.model) ? "max_completion_tokens" : "max_tokens"),
};
