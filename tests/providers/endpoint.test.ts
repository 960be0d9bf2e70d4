import { inspect } from "node:util";
import { afterAll, describe, expect, test } from "vitest";
import { BadInputError } from "../../shared/errors.ts";
import { ProviderSettings } from "../../shared/models/settings.ts";
import { resolveEndpoint } from "../../shared/providers/endpoint.ts";
import type { Environment } from "../../shared/providers/environment.ts";
import { send } from "../../shared/providers/send.ts";
import { startLoopbackProvider } from "../support/loopback-provider.ts";
import { requestFor, settings } from "./fixtures.ts";

const KEYS = { OPENAI_API_KEY: "dummy-openai-key", ANTHROPIC_API_KEY: "dummy-anthropic-key" };
const AWS = { AWS_ACCESS_KEY_ID: "DUMMYACCESSKEY", AWS_SECRET_ACCESS_KEY: "dummy/secret/key", AWS_REGION: "eu-west-1" };
const resolve = (provider: string, env: Environment = {}, model = "some-model") =>
  resolveEndpoint({ provider, model }, settings, { ...KEYS, ...env });

test.each([
  ["openai", "OPENAI_BASE_URL", "", "https://api.openai.com/v1/chat/completions"],
  ["openai", "OPENAI_BASE_URL", "http://llm.test", "http://llm.test/v1/chat/completions"],
  ["openai", "OPENAI_BASE_URL", "http://llm.test/v1/", "http://llm.test/v1/chat/completions"],
  ["openai", "OPENAI_BASE_URL", "http://llm.test/v1/chat/completions", "http://llm.test/v1/chat/completions"],
  [
    "openai",
    "OPENAI_BASE_URL",
    "http://llm.test/team?api-version=2",
    "http://llm.test/team/chat/completions?api-version=2",
  ],
  ["anthropic", "ANTHROPIC_BASE_URL", "http://llm.test/", "http://llm.test/v1/messages"],
  ["anthropic", "ANTHROPIC_BASE_URL", "http://llm.test/claude/v1/", "http://llm.test/claude/v1/messages"],
  ["lmstudio", "LMSTUDIO_BASE_URL", "http://llm.test:1234", "http://llm.test:1234/v1/chat/completions"],
])("%s with %s=%s", (provider, variable, value, url) => {
  expect(resolve(provider, { [variable]: value }).url).toBe(url);
});

test.each([
  ["constructor", {}, /Unknown provider "constructor"; use one of builtin, openai/],
  ["openai", { OPENAI_API_KEY: " " }, /^OPENAI_API_KEY is not set/],
  ["openai", { OPENAI_API_KEY: "two\nlines" }, /^OPENAI_API_KEY holds a line break/],
  ["openai", { OPENAI_BASE_URL: "localhost:1234" }, /^OPENAI_BASE_URL is not a web address/],
  ["anthropic", { ANTHROPIC_BASE_URL: "https://me:pw@llm.test" }, /^ANTHROPIC_BASE_URL holds a user name/],
  ["bedrock", {}, /^AWS_REGION is not set/],
  ["bedrock", { AWS_DEFAULT_REGION: "US East" }, /^AWS_DEFAULT_REGION is not a region/],
  ["bedrock", { AWS_REGION: "us-east-1" }, /^AWS_ACCESS_KEY_ID is not set.*AWS_BEARER_TOKEN_BEDROCK/],
  ["builtin", {}, /use strict or broad, or choose another provider/],
])("%s with %j is bad input", (provider, env, message) => {
  expect(() => resolve(provider, env)).toThrow(BadInputError);
  expect(() => resolve(provider, env)).toThrow(message);
});

test("a key cannot be serialised, logged or cloned", () => {
  const endpoint = resolve("openai", { OPENAI_BASE_URL: "http://llm.test/v1?api_key=dummy-query-key" });
  const views = [
    JSON.stringify(endpoint),
    inspect([endpoint, structuredClone(endpoint)], { depth: null, showHidden: true }),
  ];
  expect(views.join()).not.toContain("dummy");
});

test("a budget is shared by one address, key and model", () => {
  const others = [
    resolve("openai", { OPENAI_API_KEY: "another-key" }),
    resolve("openai", { OPENAI_BASE_URL: "http://llm.test" }),
    resolve("openai", {}, "another-model"),
  ];
  const { budgetKey } = resolve("openai");
  expect(resolve("openai", { OPENAI_BASE_URL: "https://api.openai.com/" }).budgetKey).toBe(budgetKey);
  expect(others.map((other) => other.budgetKey)).not.toContain(budgetKey);
});

test("a local model is free, and an unlisted hosted one has no price", () => {
  expect(resolve("lmstudio")).toMatchObject({ isLocal: true, price: { input: 0, output: 0 } });
  expect(resolve("openai")).toMatchObject({ isLocal: false, price: null, facts: {} });
});

test("a named provider brings its own limits, and a model's win", () => {
  const gateway = ProviderSettings.parse({
    protocol: "openai-compatible",
    base_url: "https://llm.test/v1",
    timeout_seconds: 30,
    limits: { requests_per_minute: 60, concurrency: 8 },
    model_limits: { small: { concurrency: 2 } },
  });
  const endpoint = resolveEndpoint(
    { provider: "gateway", model: "small" },
    { ...settings, providers: { gateway } },
    {},
  );
  expect(endpoint).toMatchObject({ timeoutMs: 30_000, limits: { requests_per_minute: 60, concurrency: 2 } });
});

test("every shipped default model has a price", () => {
  for (const [provider, { default_model }] of Object.entries(settings.providers)) {
    expect(resolve(provider, AWS, default_model).price, provider).not.toBeNull();
  }
});

describe("Bedrock with AWS credentials", async () => {
  const server = await startLoopbackProvider();
  afterAll(() => server.close());

  test("the region names the host, and workers with different temporary keys share a budget", () => {
    const endpoint = resolve("bedrock", AWS, "amazon.nova-pro-v1:0");
    expect(endpoint.url).toBe("https://bedrock-runtime.eu-west-1.amazonaws.com/model/amazon.nova-pro-v1%3A0/converse");
    expect(resolve("bedrock", { ...AWS, AWS_ACCESS_KEY_ID: "OTHER" }, endpoint.model).budgetKey).toBe(
      endpoint.budgetKey,
    );
  });

  test("a call is signed, and an error that quotes the session token is scrubbed", async () => {
    const env = { ...AWS, AWS_SESSION_TOKEN: "dummy/session+token", AWS_ENDPOINT_URL_BEDROCK_RUNTIME: server.url };
    const endpoint = resolve("bedrock", env, "arn:aws:bedrock:eu-west-1:123456789012:inference-profile/team");
    server.replyWith(({ headers }) => ({
      status: 403,
      body: JSON.stringify({ message: JSON.stringify(headers) }).replaceAll("/", "\\/"),
    }));
    const exchange = await send(endpoint, requestFor(endpoint));
    expect(server.calls[0]).toMatchObject({
      model: endpoint.model,
      headers: {
        authorization: expect.stringMatching(/Credential=DUMMYACCESSKEY\/\d{8}\/eu-west-1\/bedrock\/aws4_request/),
        "x-amz-security-token": env.AWS_SESSION_TOKEN,
      },
    });
    expect(exchange.failure?.reason).toBe("auth_failed");
    expect(JSON.stringify(exchange)).not.toMatch(/dummy/i);
  });
});
