import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { listenOnLoopback } from "../../infra/local/listener.ts";

/**
 * A JSON server that lasts for the current test: a team's agent, or a trace collector. `reply` gets each call and gives
 * the body of a 200, or `{ status, headers, body }`, or `"hang"` or `"disconnect"`. `call.nth` counts the calls of
 * its case from 1.
 */
export async function startLoopbackTarget(reply) {
  const calls = [];
  const { server, url, close } = await listenOnLoopback(0);
  onTestFinished(() => (server.listening ? close() : undefined));
  server.on("request", async (request, response) => {
    const body = await json(request);
    const nth = calls.filter((call) => call.body.case_id === body.case_id).length + 1;
    const call = { body, nth, path: request.url, headers: request.headers, arrivedAt: Date.now() };
    calls.push(call);
    const scripted = await reply(call);
    if (scripted === "hang") return;
    if (scripted === "disconnect") return request.socket.destroy();
    const { status, headers, body: sent = {} } = "status" in scripted ? scripted : { status: 200, body: scripted };
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(sent));
  });
  return { url, calls, server };
}
