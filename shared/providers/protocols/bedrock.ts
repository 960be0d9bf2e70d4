import { z } from "zod";
import type { Reply } from "../../models/exchange.ts";
import type { Usage } from "../../models/model.ts";
import { isClaude, isOpenAiReasoningModel } from "../../models/parameters.ts";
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

const ConverseUsage = z
  .object({
    inputTokens: TokenCount,
    outputTokens: TokenCount,
    cacheReadInputTokens: OptionalTokenCount,
    cacheWriteInputTokens: OptionalTokenCount,
  })
  .transform(
    (usage): Usage => ({
      input_tokens: usage.inputTokens + usage.cacheReadInputTokens + usage.cacheWriteInputTokens,
      output_tokens: usage.outputTokens,
      cache_read_tokens: usage.cacheReadInputTokens,
      cache_write_tokens: usage.cacheWriteInputTokens,
      reasoning_tokens: 0,
    }),
  );

/** A reasoning block has no `text` of its own. */
const Texts = z.array(z.object({ text: z.string().default("") }).transform((block) => block.text));

const ConverseReply = z
  .object({
    output: z.object({ message: z.object({ content: Texts }) }),
    stopReason: z.string().nullish(),
    usage: ConverseUsage.nullable().catch(null),
  })
  .transform(
    ({ output, stopReason, usage }): Reply => ({
      text: output.message.content.join(""),
      ...readFinish(stopReason),
      usage,
    }),
  );

/** Converse has no field for effort, so each maker's own is passed through. */
function effortFields(model: string, effort: string): object {
  if (isClaude(model)) return { output_config: { effort } };
  return isOpenAiReasoningModel(model) ? { reasoning: { effort } } : { reasoning_effort: effort };
}

function buildBody({ model, prompt, parameters }: ModelCall): object {
  const system = textsOf(prompt.messages, "system").map((text) => ({ text }));
  const effort = parameters.reasoning_effort;
  return {
    system: system.length > 0 ? system : undefined,
    // Converse wants roles to alternate, so several user messages travel as the blocks of one.
    messages: [{ role: "user", content: textsOf(prompt.messages, "user").map((text) => ({ text })) }],
    inferenceConfig: {
      maxTokens: parameters.max_output_tokens,
      temperature: parameters.temperature,
      topP: parameters.top_p,
    },
    additionalModelRequestFields: effort && effortFields(model, effort),
  };
}

export const bedrock: ModelProtocol = {
  headers: JSON_HEADERS,
  buildBody,
  messages: z
    .object({ system: Texts.default([]), messages: z.array(z.object({ content: Texts })) })
    .transform(({ system, messages }) =>
      toMessages(
        system,
        messages.flatMap((message) => message.content),
      ),
    ),
  reply: ConverseReply,
};
