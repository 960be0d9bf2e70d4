import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { jsonReply, type Reply, type Service } from "./service.ts";

/** For download links, and for handlers in other processes. Returns the address. */
export async function serveOnLoopback(service: Service): Promise<string> {
  // Closing an idle connection would race with the client's next request on it.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    answer(service, request).then(
      ({ status, headers, body = "" }) =>
        response.writeHead(status, { "content-length": Buffer.byteLength(body), ...headers }).end(body),
      () => response.destroy(),
    );
  });
  await once(server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function answer(service: Service, request: IncomingMessage): Promise<Reply> {
  const { method = "", url = "", headers, socket } = request;
  // Nothing here checks a signature, so a web page must get no answer, by any name that resolves to this machine.
  if (headers.origin !== undefined || headers.host !== `127.0.0.1:${socket.localPort}`) {
    return jsonReply(403, { __type: "AccessDenied", message: "Only local programs may use the embedded stack." });
  }
  // A URL parser would resolve the dots in a key such as `a/../b`.
  const [path = "", search] = url.split("?");
  const query = Object.fromEntries(new URLSearchParams(search));
  return service({ method, path, query, headers, socket, body: await buffer(request) });
}
