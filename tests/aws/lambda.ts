import { fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { listenOnLoopback } from "../../infra/local/listener.ts";

/** A bundled handler in a process of its own. */
export function startLambda({ folder, entry }: { folder: string; entry: string }, env: NodeJS.ProcessEnv) {
  const child = fork(join(import.meta.dirname, "runtime.js"), [entry], {
    cwd: folder,
    env,
    execArgv: [],
    silent: true,
  });
  const waiting = new Map<string, PromiseWithResolvers<unknown>>();
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream?.on("data", (text) => (log += text));
  child.on("message", ({ id, result, error }) =>
    error ? waiting.get(id)?.reject(new Error(error)) : waiting.get(id)?.resolve(result),
  );
  child.on("exit", () => {
    for (const { reject } of waiting.values()) reject(new Error(`The handler exited: ${log}`));
  });
  return {
    pid: child.pid,
    log: () => log,
    stop: () => child.kill(),
    invoke(event: object) {
      const [id, reply] = [randomUUID(), Promise.withResolvers()];
      waiting.set(id, reply);
      child.send({ id, event }, (error) => error && reply.reject(new Error(`The handler exited: ${log}`)));
      return reply.promise;
    },
  };
}
export type Lambda = ReturnType<typeof startLambda>;

/** API Gateway, with version 2 of its payload. */
export async function startGateway(lambdaFor: (path: string) => Lambda) {
  const { server, url, close } = await listenOnLoopback(0);
  async function forward(request: Request) {
    const { pathname, search } = new URL(request.url);
    const domainName = "gateway.example.com";
    const { statusCode, headers, body, isBase64Encoded } = await lambdaFor(pathname).invoke({
      version: "2.0",
      rawPath: pathname,
      rawQueryString: search.slice(1),
      headers: { ...Object.fromEntries(request.headers), host: domainName },
      requestContext: { domainName, http: { method: request.method, path: pathname } },
      body: (await request.text()) || undefined,
      isBase64Encoded: false,
    });
    return new Response(body ? Buffer.from(body, isBase64Encoded ? "base64" : "utf8") : null, {
      status: statusCode,
      headers,
    });
  }
  server.on("request", getRequestListener(forward, { overrideGlobalObjects: false }));
  return { url, close };
}
