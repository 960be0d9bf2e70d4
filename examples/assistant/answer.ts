import { z } from "zod";
import { complete, type Model } from "./model.ts";
import type { Passage, Search } from "./search.ts";

const MAX_MODEL_CALLS = 5;
const NOT_FOUND = "I could not find that in the docs.";
const SearchArguments = z.object({ query: z.string() });

export const SYSTEM_PROMPT = `You answer questions about Plumbline. Call search_docs first, and again with other words \
if nothing fits. Answer briefly, from the passages alone, and give names and settings exactly as they are written. \
If the passages do not cover the question, reply: ${NOT_FOUND}`;

/** What Plumbline expects back from an HTTP target. Only `answer` is required. */
export interface Reply {
  answer: string;
  tool_calls: { name: string; arguments: unknown; result?: Passage[]; error?: string }[];
  sources: string[];
  spans: { name: string; start_time: number; end_time: number; attributes?: object }[];
  usage?: { cost_usd?: number; model?: string; input_tokens: number; output_tokens: number };
}

function newReply(): Reply {
  return { answer: "", tool_calls: [], sources: [], spans: [] };
}

function searchDocs(reply: Reply, search: Search, query: string): Passage[] {
  const start_time = Date.now();
  const result = search(query);
  reply.tool_calls.push({ name: "search_docs", arguments: { query }, result });
  reply.spans.push({ name: "execute_tool search_docs", start_time, end_time: Date.now() });
  return result;
}

export function quoteBestPassage(question: string, search: Search): Reply {
  const reply = { ...newReply(), usage: { cost_usd: 0, input_tokens: 0, output_tokens: 0 } };
  const [best] = searchDocs(reply, search, question);
  if (!best) return { ...reply, answer: NOT_FOUND };
  return { ...reply, answer: `${best.heading}\n\n${best.text}`, sources: [best.source] };
}

/** A bad call is reported to the model, which may try again, and to Plumbline, which counts it. */
function runTool(reply: Reply, search: Search, call: { name: string; arguments: string }): string {
  try {
    z.literal("search_docs").parse(call.name);
    const passages = searchDocs(reply, search, SearchArguments.parse(JSON.parse(call.arguments)).query);
    reply.sources = [...new Set([...reply.sources, ...passages.map(({ source }) => source)])];
    return JSON.stringify(passages);
  } catch {
    const error = 'Call search_docs with {"query": "<keywords>"}';
    reply.tool_calls.push({ ...call, error });
    return error;
  }
}

export async function askModel(question: string, search: Search, model: Model, system: string): Promise<Reply> {
  const reply = newReply();
  const messages: object[] = [
    { role: "system", content: system },
    { role: "user", content: question },
  ];
  let total: Reply["usage"] = { model: model.name, input_tokens: 0, output_tokens: 0 };
  for (let calls = 1; ; calls++) {
    const start_time = Date.now();
    const maySearch = calls < MAX_MODEL_CALLS;
    const { choices, usage } = await complete(model, messages, maySearch);
    const [{ message }] = choices;
    const attributes = {
      "gen_ai.usage.input_tokens": usage?.prompt_tokens,
      "gen_ai.usage.output_tokens": usage?.completion_tokens,
    };
    reply.spans.push({ name: `chat ${model.name}`, start_time, end_time: Date.now(), attributes });
    // One call without a count makes the total unknown.
    if (!usage) total = undefined;
    if (usage && total) {
      total.input_tokens += usage.prompt_tokens;
      total.output_tokens += usage.completion_tokens;
    }
    if (!maySearch || !message.tool_calls?.length) return { ...reply, answer: message.content ?? "", usage: total };
    messages.push(message);
    for (const call of message.tool_calls) {
      messages.push({ role: "tool", tool_call_id: call.id, content: runTool(reply, search, call.function) });
    }
  }
}
