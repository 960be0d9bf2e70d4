import { Agent, type Dispatcher, errors, FormData, request } from "undici";
import { messageOf } from "../errors.ts";
import type { WireRequest } from "../models/exchange.ts";
import type { Failure } from "../scoring/failure.ts";
import type { Credentials } from "./credentials.ts";
import type { Endpoint } from "./endpoint.ts";
import type { Outcome } from "./outcome.ts";

const MAX_MEBIBYTES = { reply: 16, file: 256 };
const PRIVATE_HEADER = /cookie|authorization|api-key|security-token/;

/** Keep-alive, with as many connections as there are calls. Each call brings its own deadline. */
function agentFor(maxMebibytes: number, options: Agent.Options = {}): Agent {
  const maxResponseSize = maxMebibytes * 2 ** 20;
  return new Agent({ allowH2: false, headersTimeout: 0, bodyTimeout: 0, maxResponseSize, ...options });
}

const AGENTS = { reply: agentFor(MAX_MEBIBYTES.reply), file: agentFor(MAX_MEBIBYTES.file) };
/** Closes an idle connection before any common server does, so that a dropped connection is never a keep-alive race. */
const TARGET_AGENT = agentFor(MAX_MEBIBYTES.reply, { keepAliveTimeout: 500, keepAliveMaxTimeout: 500 });

export interface HttpCall extends Omit<WireRequest, "url"> {
  method: "GET" | "POST";
  /** Relative to the endpoint's address. */
  path?: string;
  /** Sent as multipart, in place of `body`. */
  form?: Record<string, string | File>;
  expects: keyof typeof AGENTS;
  signal?: AbortSignal;
}

function toFormData(fields: Record<string, string | File>): FormData {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  return form;
}

function keptHeaders(headers: Dispatcher.ResponseData["headers"], credentials: Credentials): Record<string, string> {
  const kept = Object.entries(headers).filter(([name]) => !PRIVATE_HEADER.test(name));
  return Object.fromEntries(kept.map(([name, value]) => [credentials.scrub(name), credentials.scrub(String(value))]));
}

/** The server took the connection and then closed it, as against refusing it. */
function isDisconnection(error: unknown): boolean {
  if (error instanceof errors.SocketError || error instanceof errors.ResponseContentLengthMismatchError) return true;
  return error instanceof Error && "syscall" in error && (error.syscall === "read" || error.syscall === "write");
}

function failureOfError(
  error: unknown,
  { url, credentials, protocol }: Endpoint,
  { expects, signal }: HttpCall,
): Failure {
  if (signal?.aborted) {
    const isDeadline = signal.reason instanceof Error && signal.reason.name === "TimeoutError";
    return { reason: isDeadline ? "timeout" : "cancelled", message: "The call was stopped before its reply came" };
  }
  if (error instanceof errors.ResponseExceededMaxSizeError) {
    const reason = protocol === "http-target" ? "too_long" : "rejected";
    return { reason, message: `The reply is larger than the limit of ${MAX_MEBIBYTES[expects]} MiB` };
  }
  // A host with several addresses fails with one error for each, and no message of its own.
  const detail = credentials.scrub(messageOf(error instanceof AggregateError ? error.errors[0] : error));
  if (error instanceof errors.InvalidArgumentError)
    return { reason: "rejected", message: `Cannot send the request: ${detail}` };
  return { reason: "network", message: `No reply from ${url}: ${detail}` };
}

/** Never throws, retries or follows a redirect, and returns nothing that holds a key. */
export async function callEndpoint(endpoint: Endpoint, call: HttpCall): Promise<Outcome> {
  const { credentials, timeoutMs } = endpoint;
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeoutMs);
  try {
    const { url, headers, body } = await credentials.authorize({ headers: call.headers, body: call.body }, call.path);
    const response = await request(url, {
      method: call.method,
      headers: { "user-agent": "plumbline", ...headers },
      body: call.form ? toFormData(call.form) : body || null,
      dispatcher: endpoint.protocol === "http-target" ? TARGET_AGENT : AGENTS[call.expects],
      signal: call.signal ? AbortSignal.any([call.signal, deadline.signal]) : deadline.signal,
    });
    const text = credentials.scrub(await response.body.text());
    return {
      response: { status: response.statusCode, headers: keptHeaders(response.headers, credentials), body: text },
    };
  } catch (error) {
    if (!deadline.signal.aborted) {
      return { failure: failureOfError(error, endpoint, call), isDisconnected: isDisconnection(error) };
    }
    return {
      failure: {
        reason: "timeout",
        message: `No reply within ${timeoutMs / 1000} s; raise timeout_seconds if that is too short`,
      },
    };
  } finally {
    clearTimeout(timer);
  }
}
