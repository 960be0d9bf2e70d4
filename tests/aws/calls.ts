import { once } from "node:events";
import { type IncomingMessage, request as post } from "node:http";
import { buffer } from "node:stream/consumers";
import { listenOnLoopback } from "../../infra/local/listener.ts";

export const REGION = "us-east-1";
export const ACCOUNT = "123456789012";

export interface AwsCall {
  /** The access key's id, which names the handler. */
  caller: string;
  service: string;
  operation: string;
  url: URL;
  body: Buffer;
  status: number;
  reply: Buffer;
}

/** A call's service is told by its protocol, because the embedded stack's clients do not sign. */
const SERVICE_OF_TARGET = { DynamoDB_20120810: "dynamodb", AmazonSQS: "sqs" };

function describe({ headers, method = "", url: path = "" }: IncomingMessage, body: Buffer) {
  const [, caller = ""] = /Credential=([^/]+)/.exec(headers.authorization ?? "") ?? [];
  const [target, operation] = String(headers["x-amz-target"] ?? "").split(".");
  const isForm = headers["content-type"] === "application/x-www-form-urlencoded";
  const service = operation ? (SERVICE_OF_TARGET[target] ?? target) : isForm ? "sns" : "s3";
  const named = operation ?? new URLSearchParams(String(body)).get("Action");
  return {
    caller,
    service,
    operation: service === "s3" ? method : String(named),
    url: new URL(path, "http://aws"),
    body,
  };
}

/** Stands between the handlers and a loopback AWS, and keeps every call. */
export async function startRecorder(upstream: string) {
  const calls: AwsCall[] = [];
  const { server, url, close } = await listenOnLoopback(0);
  server.keepAliveTimeout = 0;
  server.on("request", async (request, response) => {
    try {
      const body = await buffer(request);
      const { expect: _, ...headers } = { ...request.headers, host: new URL(upstream).host };
      const passed = post(`${upstream}${request.url}`, { method: request.method, headers }).end(body);
      const [answer] = await once(passed, "response");
      const reply = await buffer(answer);
      calls.push({ ...describe(request, body), status: answer.statusCode, reply });
      response.writeHead(answer.statusCode, { ...answer.headers, connection: "keep-alive" }).end(reply);
    } catch {
      response.destroy();
    }
  });
  return { url, calls, close };
}
