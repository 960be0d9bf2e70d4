import { z } from "zod";

const TIMEOUT_MS = 60_000;

const SEARCH_TOOL = {
  type: "function",
  function: {
    name: "search_docs",
    description: "Searches Plumbline's manual by keywords, and returns the best passages.",
    parameters: { type: "object", properties: { query: { type: "string" } }, required: ["query"] },
  },
};

const ToolCall = z.looseObject({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) });
const Message = z.looseObject({ content: z.string().nullish(), tool_calls: z.array(ToolCall).nullish() });
const Completion = z.object({
  choices: z.tuple([z.object({ message: Message })], z.unknown()),
  usage: z.object({ prompt_tokens: z.int(), completion_tokens: z.int() }).nullish(),
});
type Completion = z.infer<typeof Completion>;

export interface Model {
  name: string;
  baseUrl: string;
  apiKey?: string;
}

/** Carries the provider's status, so that Plumbline waits out a 429 and stops at a 401. */
export class ModelError extends Error {
  override name = "ModelError";
  readonly status: number;

  constructor(status: number) {
    super(`The example assistant's model answered HTTP ${status}`);
    this.status = status;
  }
}

/** One Chat Completions call. */
export async function complete(model: Model, messages: object[], maySearch: boolean): Promise<Completion> {
  const response = await fetch(`${model.baseUrl.replace(/\/$/, "")}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json", ...(model.apiKey && { authorization: `Bearer ${model.apiKey}` }) },
    body: JSON.stringify({
      model: model.name,
      messages,
      tools: [SEARCH_TOOL],
      tool_choice: maySearch ? "auto" : "none",
    }),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (!response.ok) throw new ModelError(response.status);
  return Completion.parse(await response.json());
}
