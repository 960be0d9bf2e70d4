import { messageOf, parseInput } from "../errors.ts";
import { parseJson } from "../extraction/json.ts";
import type { Exchange, WireRequest } from "../models/exchange.ts";
import { estimateTokens } from "../models/model.ts";
import { sum } from "../numbers.ts";
import type { Failure } from "../scoring/failure.ts";
import type { Endpoint } from "./endpoint.ts";
import { type Outcome, toExchange } from "./outcome.ts";
import { BuiltinBody } from "./protocols/builtin.ts";
import { JSON_HEADERS } from "./protocols/protocol.ts";
import { readMessages } from "./request.ts";

let rules: Promise<typeof import("./builtin/extract.ts")> | undefined;
let http: Promise<typeof import("./http.ts")> | undefined;

async function runRules(body: string): Promise<Outcome> {
  const { model, extractor, messages, article } = parseInput(BuiltinBody, parseJson(body), "builtin request body");
  const articleText = messages[article.message]?.content.slice(article.start, article.end) ?? "";
  rules ??= import("./builtin/extract.ts");
  const text = JSON.stringify((await rules).extractWithRules(extractor, model, articleText));
  return { response: { status: 200, headers: { ...JSON_HEADERS }, body: JSON.stringify({ text }) } };
}

/** Ollama and others silently cut a prompt that does not fit, and half an article would be scored as the whole. */
function contextOverflow({ protocol, facts, model }: Endpoint, body: string): Failure | null {
  if (protocol !== "openai-compatible" || !facts.context_tokens) return null;
  const tokens = estimateTokens(sum(readMessages(protocol, body).map((message) => message.content.length)));
  if (tokens <= facts.context_tokens) return null;
  const message = `Not sent: about ${tokens} tokens, and models.yaml gives ${model} a context of ${facts.context_tokens}`;
  return { reason: "too_long", message };
}

async function deliver(endpoint: Endpoint, { headers, body }: WireRequest, signal?: AbortSignal): Promise<Outcome> {
  if (endpoint.protocol === "builtin") return runRules(body);
  const failure = contextOverflow(endpoint, body);
  if (failure) return { failure };
  http ??= import("./http.ts");
  return (await http).callEndpoint(endpoint, { method: "POST", headers, body, expects: "reply", signal });
}

/** Makes one attempt, always at the endpoint's own address. It never throws: whatever went wrong is in `failure`. */
export async function send(endpoint: Endpoint, request: WireRequest, signal?: AbortSignal): Promise<Exchange> {
  const startedAt = Date.now();
  const start = performance.now();
  const outcome = await deliver(endpoint, request, signal).catch(
    (error): Outcome => ({ failure: { reason: "internal", message: endpoint.credentials.scrub(messageOf(error)) } }),
  );
  return toExchange(endpoint, request, outcome, { startedAt, durationMs: performance.now() - start });
}
