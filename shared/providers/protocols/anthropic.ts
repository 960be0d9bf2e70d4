import { z } from "zod";
import type { Reply } from "../../models/exchange.ts";
import type { Usage } from "../../models/model.ts";
import {
  JSON_HEADERS,
  type ModelCall,
  type ModelProtocol,
  OptionalTokenCount,
  readFinish,
  TokenCount,
  textsOf,
  toMessages,
} from "./protocol.ts";

const MessageUsage = z
  .object({
    input_tokens: TokenCount,
    output_tokens: TokenCount,
    cache_read_input_tokens: OptionalTokenCount,
    cache_creation_input_tokens: OptionalTokenCount,
    output_tokens_details: z.object({ thinking_tokens: OptionalTokenCount }).nullish(),
  })
  .transform(
    (usage): Usage => ({
      input_tokens: usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
      output_tokens: usage.output_tokens,
      cache_read_tokens: usage.cache_read_input_tokens,
      cache_write_tokens: usage.cache_creation_input_tokens,
      reasoning_tokens: usage.output_tokens_details?.thinking_tokens ?? 0,
    }),
  );

const AssistantMessage = z
  .object({
    content: z.array(z.object({ type: z.string(), text: z.string().optional() })),
    stop_reason: z.string().nullish(),
    usage: MessageUsage.nullable().catch(null),
  })
  .transform(
    ({ content, stop_reason, usage }): Reply => ({
      text: content.map((block) => (block.type === "text" ? block.text : "")).join(""),
      ...readFinish(stop_reason),
      usage,
    }),
  );

function buildBody({ model, prompt, parameters }: ModelCall): object {
  const system = textsOf(prompt.messages, "system");
  return {
    model,
    max_tokens: parameters.max_output_tokens,
    system: system.length > 1 ? system.map((text) => ({ type: "text", text })) : system[0],
    messages: textsOf(prompt.messages, "user").map((content) => ({ role: "user", content })),
    temperature: parameters.temperature,
    top_p: parameters.top_p,
    output_config: parameters.reasoning_effort && { effort: parameters.reasoning_effort },
  };
}

const SystemTexts = z.union([
  z.string().transform((text) => [text]),
  z.array(z.object({ text: z.string() }).transform((block) => block.text)),
]);

export const anthropic: ModelProtocol = {
  headers: { ...JSON_HEADERS, "anthropic-version": "2023-06-01" },
  buildBody,
  messages: z
    .object({ system: SystemTexts.default([]), messages: z.array(z.object({ content: z.string() })) })
    .transform(({ system, messages }) =>
      toMessages(
        system,
        messages.map((message) => message.content),
      ),
    ),
  reply: AssistantMessage,
};
