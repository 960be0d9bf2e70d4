import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { describeIssue, messageOf } from "../../shared/errors.ts";
import { type BatchScript, createBatchRoutes } from "./loopback-provider-batch.ts";
import {
  type Answer,
  answerResponse,
  type Fault,
  faultResponse,
  invalidRequest,
  type ModelRequest,
  type RawResponse,
  REQUEST_SCHEMAS,
  type Vendor,
} from "./loopback-provider-wire.ts";

export interface LoopbackCall extends ModelRequest {
  /** Counts from 0, in order of arrival. */
  index: number;
  vendor: Vendor;
  /** Exactly as it was posted. */
  body: string;
  headers: IncomingHttpHeaders;
  /** Milliseconds since the epoch. */
  arrivedAt: number;
  /** The text of all messages, for a quick `includes`. */
  text: string;
  inputTokens: number;
  /** Set on a row of a batch. */
  customId?: string;
}

/**
 * What to do with a call:
 * - `"text"`, or `{ text, finish: "length", usage, headers }`: a reply in the caller's protocol
 * - `{ fault: "throttled", headers }`: that vendor's own error
 * - `{ status, headers, body }`: exactly this
 * - `{ fault: "drop" }` closes the connection, and `{ fault: "hang" }` never answers. In a batch, either expires the row.
 */
export type Scripted =
  string | Answer | RawResponse | { fault: Fault | "drop" | "hang"; headers?: Record<string, string> };

export interface LoopbackOptions {
  /** The default answers `[]`. */
  reply?: (call: LoopbackCall) => Scripted | Promise<Scripted>;
  /** Asked at each poll. The default ends a batch at its first. */
  batch?: BatchScript;
}

export type LoopbackProvider = Awaited<ReturnType<typeof startLoopbackProvider>>;

type Action = RawResponse | "drop" | "hang";

const KEYS = {
  OPENAI_API_KEY: "loopback-openai-key",
  ANTHROPIC_API_KEY: "loopback-anthropic-key",
  AWS_BEARER_TOKEN_BEDROCK: "loopback-bedrock-key",
};

/** Any key passes, so script `bad_key` to refuse one. The OpenAI routes also stand in for local servers, which take none. */
function lacksKey(vendor: Vendor, headers: IncomingHttpHeaders) {
  if (vendor === "anthropic") return !headers["x-api-key"] || !headers["anthropic-version"];
  return vendor === "bedrock" && !/^(Bearer|AWS4-HMAC-SHA256) /.test(headers.authorization ?? "");
}

function toAction(call: LoopbackCall, scripted: Scripted): Action {
  if (typeof scripted === "string") return answerResponse(call.vendor, call, { text: scripted });
  if ("status" in scripted) return scripted;
  if ("text" in scripted) return answerResponse(call.vendor, call, scripted);
  if (scripted.fault === "drop" || scripted.fault === "hang") return scripted.fault;
  const response = faultResponse(call.vendor, scripted.fault);
  return { ...response, headers: { ...response.headers, ...scripted.headers } };
}

function perform(action: Action, response: ServerResponse) {
  if (action === "drop") response.destroy();
  if (typeof action === "string") return;
  response.writeHead(action.status, { "content-type": "application/json", ...action.headers });
  response.end(typeof action.body === "string" ? action.body : JSON.stringify(action.body));
}

/** OpenAI, Anthropic, Bedrock and LM Studio on one loopback port. Give `env` to the code under test. */
export async function startLoopbackProvider({ reply = () => "[]", batch = () => "ended" }: LoopbackOptions = {}) {
  const calls: LoopbackCall[] = [];
  /** Why each request that a real provider would not accept was turned away. Those are not in `calls`. */
  const rejections: string[] = [];
  const script = { reply };

  async function answer(arrival: Pick<LoopbackCall, "vendor" | "body" | "headers" | "customId">, modelId?: string) {
    const parsed = REQUEST_SCHEMAS[arrival.vendor].safeParse({
      ...JSON.parse(arrival.body),
      ...(modelId && { modelId }),
    });
    if (!parsed.success) {
      rejections.push(describeIssue(parsed.error));
      return invalidRequest(arrival.vendor, describeIssue(parsed.error));
    }
    const text = parsed.data.messages.map((message) => message.content).join("\n");
    const call = {
      ...arrival,
      ...parsed.data,
      index: calls.length,
      arrivedAt: Date.now(),
      text,
      inputTokens: Math.ceil(text.length / 4),
    };
    calls.push(call);
    return toAction(call, await script.reply(call));
  }

  const batchRoutes = createBatchRoutes(async ({ vendor }, row) => {
    const action = await answer({ vendor, body: JSON.stringify(row.body), headers: {}, customId: row.custom_id });
    return typeof action === "string" ? null : action;
  }, batch);

  async function route(request: IncomingMessage): Promise<Action> {
    const { headers } = request;
    const body = await readText(request);
    const line = `${request.method} ${request.url?.split("?")[0]}`;
    const modelId = /^POST \/model\/([^/]+)\/converse$/.exec(line)?.[1];
    const vendor = modelId ? "bedrock" : line.includes(" /v1/messages") ? "anthropic" : "openai";
    if (lacksKey(vendor, headers)) return faultResponse(vendor, "bad_key");
    if (modelId || line === "POST /v1/messages" || line === "POST /v1/chat/completions") {
      return answer({ vendor, body, headers }, modelId && decodeURIComponent(modelId));
    }
    const response = await batchRoutes.handle(line, body, headers["content-type"] ?? "");
    return response ?? { ...invalidRequest(vendor, `Nothing at ${line}`), status: 404 };
  }

  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    route(request)
      .catch((error): Action => ({ status: 500, body: { error: `The loopback provider threw: ${messageOf(error)}` } }))
      .then((action) => perform(action, response));
  });
  await once(server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url,
    env: {
      ...KEYS,
      OPENAI_BASE_URL: `${url}/v1`,
      ANTHROPIC_BASE_URL: url,
      LMSTUDIO_BASE_URL: `${url}/v1`,
      AWS_ENDPOINT_URL_BEDROCK_RUNTIME: url,
    },
    calls,
    rejections,
    batches: batchRoutes.batches,
    /** Changes the script for the calls still to come. */
    replyWith(next: typeof reply) {
      script.reply = next;
    },
    async close() {
      server.closeAllConnections();
      await server[Symbol.asyncDispose]();
    },
  };
}
