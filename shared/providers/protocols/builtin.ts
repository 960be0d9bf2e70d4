import { z } from "zod";
import { BadInputError } from "../../errors.ts";
import type { Reply } from "../../models/exchange.ts";
import { Message, Section } from "../../models/model.ts";
import { BUILTIN_EXTRACTORS, BUILTIN_MODELS } from "../builtin/kinds.ts";
import { JSON_HEADERS, type ModelCall, type ModelProtocol } from "./protocol.ts";

export const BuiltinBody = z.object({
  model: z.enum(BUILTIN_MODELS),
  extractor: z.string(),
  messages: z.array(Message),
  article: Section.omit({ name: true }),
});
export type BuiltinBody = z.infer<typeof BuiltinBody>;

export function requireBuiltinModel(model: string): void {
  if (BuiltinBody.shape.model.safeParse(model).success) return;
  const models = BUILTIN_MODELS.join(" or ");
  throw new BadInputError(`builtin has no model "${model}"; use ${models}, or choose another provider with --provider`);
}

function buildBody({ model, prompt, dataset }: ModelCall): object {
  const block = prompt.sections.find((section) => section.name === "content_block");
  if (!block || !BUILTIN_EXTRACTORS.some((extractor) => extractor === dataset)) {
    throw new BadInputError(`builtin has no rules for dataset "${dataset}"; choose another provider with --provider`);
  }
  return {
    model,
    extractor: dataset,
    messages: prompt.messages.map(({ role, content }) => ({ role, content })),
    article: { message: block.message, start: block.start, end: block.end },
  };
}

export const builtin: ModelProtocol = {
  headers: JSON_HEADERS,
  buildBody,
  messages: BuiltinBody.transform((body) => body.messages),
  reply: z.object({ text: z.string() }).transform(
    ({ text }): Reply => ({
      text,
      finish_reason: "stop",
      provider_finish_reason: null,
      usage: { input_tokens: 0, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0, reasoning_tokens: 0 },
    }),
  ),
};
