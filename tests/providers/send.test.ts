import { afterAll, describe, expect, test } from "vitest";
import { Exchange } from "../../shared/models/exchange.ts";
import { type Endpoint, resolveEndpoint } from "../../shared/providers/endpoint.ts";
import { send } from "../../shared/providers/send.ts";
import { type Scripted, startLoopbackProvider } from "../support/loopback-provider.ts";
import { HOSTED, promptOf, requestFor, settings } from "./fixtures.ts";

const server = await startLoopbackProvider();
afterAll(() => server.close());

const openAi = resolveEndpoint({ provider: "openai", model: "gpt-4.1-mini" }, settings, server.env);
const lmStudio = resolveEndpoint({ provider: "lmstudio", model: "qwen3-8b" }, settings, server.env);

async function exchangeWith(endpoint: Endpoint, scripted: Scripted, signal?: AbortSignal) {
  server.replyWith(() => scripted);
  return Exchange.parse(await send(endpoint, requestFor(endpoint), signal));
}

describe.each(HOSTED)("$provider", (choice) => {
  const endpoint = resolveEndpoint(choice, settings, server.env);

  test("records the bytes that the server received, and no key", async () => {
    const exchange = await exchangeWith(endpoint, '["café 😀"]');
    expect(exchange).toMatchObject({ ...choice, failure: null, reply: { text: '["café 😀"]', finish_reason: "stop" } });
    expect(server.calls.at(-1)).toMatchObject({
      model: choice.model,
      body: exchange.request.body,
      messages: promptOf("They ran whoami.").messages,
    });
    expect(JSON.stringify(server.calls.at(-1)?.headers)).toContain(`loopback-${choice.provider}-key`);
    expect(JSON.stringify(exchange)).not.toContain(`loopback-${choice.provider}-key`);
  });

  test("counts cached and reasoning tokens once, and keeps thinking out of the text", async () => {
    const usage = { input: 17_903, cacheRead: 17_000, cacheWrite: 817, output: 500, reasoning: 400 };
    const { reply } = await exchangeWith(endpoint, { text: "[]", usage });
    expect(reply).toMatchObject({
      text: "[]",
      usage: { input_tokens: 17_903, cache_read_tokens: 17_000, cache_write_tokens: 817, output_tokens: 500 },
    });
  });

  test.each([
    [{ text: '["who', finish: "length" }, "truncated"],
    [{ text: "", finish: "length" }, "truncated"],
    [{ text: "I cannot help.", finish: "refusal" }, "refused"],
    [{ text: " \n" }, "empty"],
  ] as const)("%j is %s, and keeps the usage that was billed", async (answer, reason) => {
    const { reply, failure } = await exchangeWith(endpoint, answer);
    expect(failure?.reason).toBe(reason);
    expect(reply?.usage?.input_tokens).toBeGreaterThan(0);
  });

  test.each([
    ["throttled", "throttled"],
    ["quota", "quota_exceeded"],
    ["bad_key", "auth_failed"],
    ["unknown_model", "not_ready"],
    ["too_long", "too_long"],
    ["server_error", "provider_error"],
    ["drop", "network"],
  ] as const)("%s is %s, after one attempt", async (fault, reason) => {
    const before = server.calls.length;
    expect(await exchangeWith(endpoint, { fault })).toMatchObject({ reply: null, failure: { reason } });
    expect(server.calls).toHaveLength(before + 1);
  });
});

test("a hang ends at the timeout", async () => {
  const exchange = await exchangeWith({ ...openAi, timeoutMs: 50 }, { fault: "hang" });
  expect(exchange).toMatchObject({ response: null, failure: { reason: "timeout" } });
});

test("the caller can stop a call in flight, and its own deadline is not a cancellation", async () => {
  const stop = new AbortController();
  server.replyWith(() => {
    stop.abort();
    return { fault: "hang" };
  });
  expect((await send(openAi, requestFor(openAi), stop.signal)).failure?.reason).toBe("cancelled");
  expect((await exchangeWith(openAi, { fault: "hang" }, AbortSignal.timeout(20))).failure?.reason).toBe("timeout");
});

test("a server that is down is named", async () => {
  const stopped = await startLoopbackProvider();
  await stopped.close();
  const endpoint = resolveEndpoint({ provider: "lmstudio", model: "qwen3-8b" }, settings, stopped.env);
  const { failure } = await send(endpoint, requestFor(endpoint));
  expect(failure).toEqual({ reason: "network", message: expect.stringContaining(stopped.url) });
});

test("a key goes to its own endpoint only, whatever a redirect or a stored request says", async () => {
  const other = await startLoopbackProvider();
  const elsewhere = `${other.url}/v1/chat/completions`;
  const redirected = await exchangeWith(openAi, { status: 307, headers: { location: elsewhere } });
  server.replyWith(() => "[]");
  const replayed = await send(openAi, { ...requestFor(openAi), url: elsewhere });
  await other.close();
  expect(redirected.failure?.reason).toBe("rejected");
  expect(replayed).toMatchObject({ failure: null, request: { url: openAi.url } });
  expect(other.calls).toEqual([]);
});

test("an echoed key is scrubbed, and cookies are dropped", async () => {
  const key = server.env.OPENAI_API_KEY;
  const headers = { "x-echo": key, "set-cookie": "session=1" };
  const exchange = await exchangeWith(openAi, { status: 401, headers, body: { error: { message: `Bad key ${key}` } } });
  expect(JSON.stringify(exchange)).not.toMatch(new RegExp(`${key}|session=1`));
  expect(exchange.failure?.message).toBe("HTTP 401: Bad key [redacted]");
});

test("a placeholder key does not blank the same word in a reply", async () => {
  const endpoint = resolveEndpoint(openAi, settings, { ...server.env, OPENAI_API_KEY: "test" });
  expect((await exchangeWith(endpoint, '["test.exe"]')).reply?.text).toBe('["test.exe"]');
});

test("a reply past the size limit is refused", async () => {
  const { failure } = await exchangeWith(openAi, "x".repeat(17 * 2 ** 20));
  expect(failure).toEqual({ reason: "rejected", message: expect.stringContaining("16 MiB") });
});

test("calls do not queue behind each other", async () => {
  const allArrived = Promise.withResolvers<string>();
  const last = server.calls.length + 199;
  server.replyWith(({ index }) => {
    if (index === last) allArrived.resolve("[]");
    return allArrived.promise;
  });
  const exchanges = await Promise.all(Array.from({ length: 200 }, () => send(openAi, requestFor(openAi))));
  expect(exchanges.filter((exchange) => exchange.failure)).toEqual([]);
});

test("a prompt past a local model's stated context is not sent, since the server might cut it silently", async () => {
  server.replyWith(() => "[]");
  const small = { ...lmStudio, facts: { context_tokens: 4096 } };
  expect((await send(small, requestFor(small, "word ".repeat(1000)))).failure).toBeNull();
  const before = server.calls.length;
  expect((await send(small, requestFor(small, "word ".repeat(4000)))).failure?.reason).toBe("too_long");
  expect(server.calls).toHaveLength(before);
});
