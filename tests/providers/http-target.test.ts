// biome-ignore-all lint/suspicious/noTemplateCurlyInString: a target's url uses this syntax
import { afterAll, expect, test } from "vitest";
import { HttpTarget } from "../../shared/datasets/dataset.ts";
import { resolveHttpTarget } from "../../shared/providers/endpoint.ts";
import { send } from "../../shared/providers/send.ts";
import { type Scripted, startLoopbackProvider } from "../support/loopback-provider.ts";

// Any route that records a call and gives a scripted response can stand in for a team's agent.
const server = await startLoopbackProvider();
afterAll(() => server.close());
const body = JSON.stringify({ model: "agent", messages: [{ role: "user", content: "Hello" }] });
const env = { AGENT_URL: `${server.url}/v1/chat/completions`, AGENT_TOKEN: "dummy-agent-token" };

function resolve(target: object = {}, variables: Record<string, string> = env) {
  return resolveHttpTarget(HttpTarget.parse({ type: "http", url: "${AGENT_URL}", ...target }), variables);
}

function ask(scripted: Scripted, endpoint = resolve()) {
  server.replyWith(() => scripted);
  return send(endpoint, { url: endpoint.url, headers: { traceparent: "00-a-b-01" }, body });
}

test("the body of a 2xx is the reply, even one that speaks of an error", async () => {
  const text = '{"answer":"No.","error":"context length"}';
  expect(await ask({ status: 201, body: text })).toMatchObject({ failure: null, reply: { text, usage: null } });
  expect(server.calls.at(-1)?.headers.traceparent).toBe("00-a-b-01");
});

test.each([
  [429, "throttled"],
  [401, "auth_failed"],
  [403, "auth_failed"],
  [404, "rejected"],
  [422, "refused"],
  [500, "crashed"],
  [502, "provider_error"],
  [504, "timeout"],
])("%i is %s", async (status, reason) => {
  const exchange = await ask({ status, headers: { "retry-after": "2" }, body: "No models loaded" });
  expect(exchange).toMatchObject({ failure: { reason }, rate: { retry_after_ms: 2000 } });
});

test.each([
  ["Authorization", "dummy-agent-token", "Bearer dummy-agent-token"],
  ["Authorization", "Token dummy-agent-token", "Token dummy-agent-token"],
  ["X-Team-Key", "dummy-agent-token", "dummy-agent-token"],
])("%s with the secret %s", async (header, AGENT_TOKEN, sent) => {
  const endpoint = resolve({ auth: { header, secret_env: "AGENT_TOKEN" } }, { ...env, AGENT_TOKEN });
  const exchange = await ask({ status: 200, body: "You sent dummy-agent-token" }, endpoint);
  expect(server.calls.at(-1)?.headers[header.toLowerCase()]).toBe(sent);
  expect(JSON.stringify(exchange)).not.toContain("dummy-agent-token");
});

test("a secret in the address stays out of the record", async () => {
  const exchange = await ask({ status: 200, body: "{}" }, resolve({ url: "${AGENT_URL}?t=${AGENT_TOKEN}" }));
  expect(exchange.request.url).toBe(`${env.AGENT_URL}?t=[redacted]`);
});

test("a missing or malformed variable is named", () => {
  expect(() => resolve({}, {})).toThrow(/^AGENT_URL is not set/);
  expect(() => resolve({}, { AGENT_URL: "agent.test/ask" })).toThrow(
    /target.url \(from AGENT_URL\) is not a web address/,
  );
  expect(() => resolve({ auth: { secret_env: "OTHER" } })).toThrow(/^OTHER is not set/);
});
