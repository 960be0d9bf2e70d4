import * as fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { BadInputError } from "../../shared/errors.ts";
import { resolveEndpoint } from "../../shared/providers/endpoint.ts";
import { buildRequest, readMessages } from "../../shared/providers/request.ts";
import { send } from "../../shared/providers/send.ts";
import { startLoopbackProvider } from "../support/loopback-provider.ts";
import { HOSTED, promptOf, requestFor, settings } from "./fixtures.ts";

const server = await startLoopbackProvider();
afterAll(() => server.close());

const resolve = (provider: string, model: string) => resolveEndpoint({ provider, model }, settings, server.env);
const EVERYTHING = { temperature: 0, top_p: 0.9, reasoning_effort: "low" };

test.each([
  ["openai", "gpt-4.1-mini", "max_completion_tokens temperature top_p"],
  ["openai", "gpt-5-mini", "max_completion_tokens reasoning_effort"],
  ["openai", "gpt-5.2-chat-latest", "max_completion_tokens"],
  ["openai", "o4-mini", "max_completion_tokens reasoning_effort"],
  ["openai", "gpt-7-unheard-of", "max_completion_tokens reasoning_effort"],
  ["lmstudio", "gpt-oss-20b", "max_tokens temperature top_p reasoning_effort"],
  ["lmstudio", "gpt-6-luna", "max_completion_tokens reasoning_effort"],
  ["anthropic", "claude-sonnet-4-20250514", "max_tokens temperature"],
  ["anthropic", "claude-haiku-4-5", "max_tokens temperature"],
  ["anthropic", "claude-sonnet-4-6", "max_tokens temperature effort"],
  ["anthropic", "claude-opus-4-7", "max_tokens effort"],
  ["anthropic", "claude-fable-5", "max_tokens effort"],
  ["bedrock", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", "maxTokens temperature"],
  ["bedrock", "global.anthropic.claude-haiku-5-5", "maxTokens effort"],
  ["bedrock", "global.openai.gpt-5.6-luna", "maxTokens effort"],
  ["bedrock", "openai.gpt-oss-120b-1:0", "maxTokens temperature topP reasoning_effort"],
  ["bedrock", "amazon.nova-pro-v1:0", "maxTokens temperature topP"],
])("%s %s is sent %s", async (provider, model, expected) => {
  const endpoint = resolve(provider, model);
  const request = requestFor(endpoint, "Text", EVERYTHING);
  const sent = [...request.body.matchAll(/"(\w+)":(?:[\d.]+|"low")/g)].map(([, name]) => name);
  expect(sent.join(" ")).toBe(expected);
  expect((await send(endpoint, request)).failure).toBeNull();
});

test("a reasoning model takes a temperature once reasoning is off", () => {
  const { body } = requestFor(resolve("openai", "gpt-6-luna"), "Text", { temperature: 0, reasoning_effort: "none" });
  expect(JSON.parse(body)).toMatchObject({ temperature: 0, reasoning_effort: "none" });
});

test("a model's facts win over its family", () => {
  const endpoint = { ...resolve("lmstudio", "qwen3-8b"), facts: { sampling: false, reasoning: false } };
  expect(Object.keys(JSON.parse(requestFor(endpoint, "Text", EVERYTHING).body))).toEqual([
    "model",
    "messages",
    "max_tokens",
  ]);
});

test("the output cap is 8192 unless set, and never more than the model gives", () => {
  const capOf = (model: string, max_output_tokens?: number) =>
    buildRequest(resolve("openai", model), {
      prompt: promptOf("Text"),
      parameters: { max_output_tokens },
      dataset: "any",
    }).maxOutputTokens;
  expect([capOf("unlisted"), capOf("gpt-4o", 100), capOf("gpt-4o", 50_000), capOf("gpt-4o-2024-05-13")]).toEqual([
    8192, 100, 16_384, 4096,
  ]);
});

test("a temperature outside Claude's range is bad input", () => {
  expect(() => requestFor(resolve("anthropic", "claude-haiku-4-5"), "Text", { temperature: 1.5 })).toThrow(
    /parameters.temperature/,
  );
});

test("the loopback provider turns away what the real one would", async () => {
  const endpoint = resolve("openai", "gpt-5-mini");
  const request = requestFor(endpoint);
  const { failure } = await send(endpoint, {
    ...request,
    body: request.body.replace("max_completion_tokens", "max_tokens"),
  });
  expect(failure).toEqual({ reason: "rejected", message: expect.stringContaining("'max_tokens' is not supported") });
});

test.each([...HOSTED, { provider: "lmstudio", model: "qwen3-8b" }, { provider: "builtin", model: "strict" }])(
  "any messages come back from a stored $provider body",
  async ({ provider, model }) => {
    const endpoint = resolve(provider, model);
    const texts = (minLength: number) => fc.array(fc.string({ unit: "binary" }), { minLength, maxLength: 3 });
    await fc.assert(
      fc.property(texts(0), texts(1), (system, user) => {
        const messages = [
          ...system.map((content) => ({ role: "system" as const, content })),
          ...user.map((content) => ({ role: "user" as const, content })),
        ];
        const { request } = buildRequest(endpoint, {
          prompt: { ...promptOf(""), messages },
          parameters: {},
          dataset: "cmdline",
        });
        expect(readMessages(endpoint.protocol, request.body)).toEqual(messages);
      }),
    );
  },
);

test("a target's prompt is its one message, and a body of another shape is bad input", () => {
  expect(readMessages("http-target", '{"case_id":"a","prompt":"Why?"}')).toEqual([{ role: "user", content: "Why?" }]);
  expect(() => readMessages("anthropic", "<html>")).toThrow(BadInputError);
});

describe("builtin", () => {
  const endpoint = resolve("builtin", "broad");

  test("reads the article and nothing else in the prompt", async () => {
    const prompt = promptOf("They ran `net user backup /add` on the host.", "For example, `net group admins /domain`.");
    const { reply, failure } = await send(
      endpoint,
      buildRequest(endpoint, { prompt, parameters: {}, dataset: "cmdline" }).request,
    );
    expect(failure).toBeNull();
    expect(reply).toMatchObject({ text: expect.stringContaining("net user backup /add"), usage: { input_tokens: 0 } });
    expect(reply?.text).not.toContain("net group");
  });

  test("refuses a dataset that it has no rules for", () => {
    const call = { prompt: promptOf("Text"), parameters: {}, dataset: "invoices" };
    expect(() => buildRequest(endpoint, call)).toThrow(/no rules for dataset "invoices"; choose another provider/);
  });

  test("a damaged request is a failure, not a throw", async () => {
    expect((await send(endpoint, { url: "", headers: {}, body: "{}" })).failure?.reason).toBe("internal");
  });
});
