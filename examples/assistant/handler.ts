import type { IncomingMessage, RequestListener } from "node:http";
import { json } from "node:stream/consumers";
import { z } from "zod";
import { askModel, quoteBestPassage, type Reply, SYSTEM_PROMPT } from "./answer.ts";
import { ModelError } from "./model.ts";
import { type Search, searchIn } from "./search.ts";

type Environment = Record<string, string | undefined>;

const Question = z.object({
  prompt: z.string(),
  model: z.string().optional(),
  prompt_overrides: z.object({ system: z.string().optional() }).optional(),
});
type Question = z.infer<typeof Question>;

/** A key alone does not switch the model on, so the example never spends money unasked. */
async function answer({ prompt, model, prompt_overrides }: Question, search: Search, env: Environment): Promise<Reply> {
  if (!env.EXAMPLE_ASSISTANT_MODEL) return quoteBestPassage(prompt, search);
  const chosen = {
    name: model ?? env.EXAMPLE_ASSISTANT_MODEL,
    baseUrl: env.OPENAI_BASE_URL || "https://api.openai.com/v1",
    apiKey: env.OPENAI_API_KEY,
  };
  return askModel(prompt, search, chosen, prompt_overrides?.system ?? SYSTEM_PROMPT);
}

async function respond(request: IncomingMessage, search: Search, env: Environment): Promise<[number, object]> {
  // A web page cannot post this content type to another origin.
  const isJson = request.headers["content-type"]?.startsWith("application/json");
  const question = Question.safeParse(isJson && (await json(request).catch(() => null))).data;
  if (!question) return [400, { error: 'POST application/json, such as {"prompt": "What is a verdict?"}' }];
  try {
    return [200, await answer(question, search, env)];
  } catch (error) {
    return [error instanceof ModelError ? error.status : 502, { error: String(error) }];
  }
}

export function createAssistant(docsFolder: string, env: Environment): RequestListener {
  const search = searchIn(docsFolder);
  return async (request, response) => {
    const [status, body] = await respond(request, search, env);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  };
}
