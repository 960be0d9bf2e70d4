import { z } from "zod";
import type { Reply } from "../../models/exchange.ts";
import type { AssembledPrompt, Message } from "../../models/model.ts";
import type { AcceptedParameters } from "../../models/parameters.ts";

export interface ModelCall {
  model: string;
  prompt: AssembledPrompt;
  parameters: AcceptedParameters;
  dataset: string;
}

/** How one kind of provider spells a request and a reply. Pure: no key, clock or network. */
export interface ModelProtocol {
  headers: Record<string, string>;
  buildBody(call: ModelCall): object;
  /** Reads the messages back out of a request's body. */
  messages: z.ZodType<Message[]>;
  reply: z.ZodType<Reply>;
}

export const JSON_HEADERS = { "content-type": "application/json" };

export const TokenCount = z.number().nonnegative();
export const OptionalTokenCount = TokenCount.nullish().transform((count) => count ?? 0);

export function textsOf(messages: readonly Message[], role: Message["role"]): string[] {
  return messages.filter((message) => message.role === role).map((message) => message.content);
}

export function toMessages(system: readonly string[], user: readonly string[]): Message[] {
  return [
    ...system.map((content): Message => ({ role: "system", content })),
    ...user.map((content): Message => ({ role: "user", content })),
  ];
}

/** The vendors' words do not clash, and gateways pass one vendor's through another's protocol. */
const FINISH_REASONS = new Map<string, Reply["finish_reason"]>([
  ["stop", "stop"],
  ["end_turn", "stop"],
  ["stop_sequence", "stop"],
  ["length", "length"],
  ["model_length", "length"],
  ["max_tokens", "length"],
  ["model_context_window_exceeded", "length"],
  ["refusal", "refusal"],
  ["content_filter", "refusal"],
  ["content_filtered", "refusal"],
  ["guardrail_intervened", "refusal"],
]);

export function readFinish(reason: string | null | undefined): Pick<Reply, "finish_reason" | "provider_finish_reason"> {
  return { finish_reason: FINISH_REASONS.get(reason ?? "") ?? "unknown", provider_finish_reason: reason ?? null };
}
