// Carries the SDK's requests between two threads of one process, where a socket would cost more than the call itself.
import { Readable } from "node:stream";
import type { MessagePort } from "node:worker_threads";
import type { Transport } from "../../../shared/services.ts";
import type { Call, Reply, Service } from "./service.ts";

type Posted = Omit<Call, "body"> & { id: number; body: string | Uint8Array };

export function serveOnChannel(service: Service, port: MessagePort): void {
  port.on("message", async ({ id, body, ...call }: Posted) => {
    port.postMessage([id, await service({ ...call, body: Buffer.from(body) })]);
  });
}

export function channelTransport(port: MessagePort): Transport {
  const waiting = new Map<number, (reply: Reply | null) => void>();
  let lastId = 0;
  let isClosed = false;
  port.on("message", ([id, reply]: [number, Reply]) => waiting.get(id)?.(reply));
  port.once("close", () => {
    isClosed = true;
    for (const settle of waiting.values()) settle(null);
  });

  return {
    async handle({ method, path, query = {}, headers: anyCase, body = "" }) {
      const id = ++lastId;
      const headers = Object.fromEntries(Object.entries(anyCase).map(([name, value]) => [name.toLowerCase(), value]));
      port.postMessage({ id, method, path, query, headers, body } satisfies Posted);
      const reply = isClosed ? null : await new Promise<Reply | null>((resolve) => waiting.set(id, resolve));
      waiting.delete(id);
      if (!reply) throw new Error("The embedded stack has stopped");
      const bytes = Buffer.from((method !== "HEAD" && reply.body) || "");
      // Only a stored object must come as a stream, and the SDK reads bytes faster.
      const content = method === "GET" ? Readable.from([bytes], { objectMode: false }) : bytes;
      return { response: { statusCode: reply.status, headers: reply.headers, body: content } };
    },
  };
}
