import { z } from "zod";

export const Parameters = z.strictObject({
  temperature: z.number().min(0).max(2).optional(),
  top_p: z.number().min(0).max(1).optional(),
  max_output_tokens: z.int().positive().optional(),
  reasoning_effort: z.string().min(1).optional(),
});
export type Parameters = z.infer<typeof Parameters>;

export const ModelChoice = z.object({
  provider: z.string().min(1),
  model: z.string().min(1),
  parameters: Parameters.default({}),
});
export type ModelChoice = z.infer<typeof ModelChoice>;

export const Message = z.object({ role: z.enum(["system", "user"]), content: z.string() });
export type Message = z.infer<typeof Message>;

/** A named stretch of one message, so that evidence can tell the prompt's own text from what we added. */
export const Section = z.object({ name: z.string(), message: z.int(), start: z.int(), end: z.int() });
export type Section = z.infer<typeof Section>;

export interface AssembledPrompt {
  messages: Message[];
  sections: Section[];
}

/** The same for every provider: input includes cached tokens, and output includes reasoning. */
export const Usage = z.object({
  input_tokens: z.number(),
  output_tokens: z.number(),
  cache_read_tokens: z.number(),
  cache_write_tokens: z.number(),
  reasoning_tokens: z.number(),
});
export type Usage = z.infer<typeof Usage>;

export function estimateTokens(characters: number): number {
  return Math.ceil(characters / 4);
}
