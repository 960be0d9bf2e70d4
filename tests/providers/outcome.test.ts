import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Protocol } from "../../shared/models/exchange.ts";
import { readResponse } from "../../shared/providers/outcome.ts";
import { readRate } from "../../shared/providers/protocols/rate-headers.ts";

function read(status: number, body: unknown, headers = {}) {
  return readResponse("openai-compatible", {
    status,
    headers,
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
}

const error = (message: string, fields = {}) => ({ error: { message, ...fields } });

test.each([
  ["too_long", 429, error("Request too large for gpt-4o on tokens per min (TPM)", { code: "rate_limit_exceeded" })],
  ["too_long", 413, "<html>Payload Too Large</html>"],
  [
    "too_long",
    200,
    {
      error:
        "Trying to keep the first 9000 tokens when context the overflows. However, the model is loaded with context length of only 4096 tokens",
    },
  ],
  ["too_long", 400, { object: "error", message: "This model's maximum context length is 4096 tokens.", code: 400 }],
  ["throttled", 429, error("Slow down", { code: "slow_down" })],
  ["throttled", 429, error("Limit reached for this context window tier")],
  ["throttled", 429, ""],
  ["throttled", 529, error("Overloaded", { type: "overloaded_error" })],
  ["throttled", 503, { error: "server busy, please try again.  maximum pending requests exceeded" }],
  ["throttled", 200, error("Upstream said no", { code: 429 })],
  ["quota_exceeded", 429, error("Rate limit reached on requests per day (RPD)", { code: "rate_limit_exceeded" })],
  ["quota_exceeded", 429, error("No", { code: "project_spend_limit_exceeded" })],
  ["quota_exceeded", 429, error("No", { code: "organization_usage_limit_exceeded" })],
  ["quota_exceeded", 429, error("No", { code: "credit_balance_exhausted" })],
  [
    "quota_exceeded",
    429,
    error("No", { type: "rate_limit_error", details: { error_code: "enforced_spend_limit_reached" } }),
  ],
  [
    "quota_exceeded",
    400,
    error("You have reached your specified API usage limits.", { type: "invalid_request_error" }),
  ],
  ["quota_exceeded", 402, error("No", { type: "billing_error" })],
  ["quota_exceeded", 200, error("No", { code: "insufficient_quota" })],
  ["not_ready", 400, error("No models loaded. Please load a model.", { type: "invalid_request_error" })],
  ["not_ready", 403, error("Project has no access to this model", { code: "model_not_found" })],
  ["not_ready", 404, "404 page not found"],
  ["auth_failed", 401, error("No key", { type: "invalid_request_error" })],
  ["refused", 400, error("The prompt was filtered", { code: "content_filter" })],
  ["rejected", 400, error("Unknown parameter", { type: "invalid_request_error" })],
  ["rejected", 200, error("Unknown parameter", { type: "invalid_request_error" })],
  ["rejected", 422, { detail: [{ msg: "field required" }] }],
  ["provider_error", 502, "<html>Bad Gateway</html>"],
  ["provider_error", 200, "<html>Sign in</html>"],
  ["provider_error", 200, error("Something broke")],
  ["provider_error", 200, { choices: [] }],
  ["provider_error", 200, { choices: [{ message: { content: "[]" }, finish_reason: "error" }] }],
])("%s: HTTP %i %j", (reason, status, body) => {
  expect(read(status, body)).toMatchObject({ reply: null, failure: { reason } });
});

test.each([
  ["provider_error", 429, "ModelNotReadyException"],
  ["timeout", 408, "ModelTimeoutException"],
  ["provider_error", 424, "ModelErrorException"],
])("%s: Bedrock's %i %s", (reason, status, type) => {
  expect(read(status, { message: "No" }, { "x-amzn-errortype": `${type}:detail` }).failure?.reason).toBe(reason);
});

test("a reply that speaks of limits and errors is still a reply", () => {
  const content = '["Request too large: insufficient_quota, context length"]';
  expect(read(200, { error: null, choices: [{ message: { content } }] })).toEqual({
    failure: null,
    reply: { text: content, finish_reason: "unknown", provider_finish_reason: null, usage: null },
  });
});

test("thinking with no answer is empty", () => {
  const choices = [{ message: { content: null, reasoning_content: "Perhaps []" }, finish_reason: "stop" }];
  expect(read(200, { choices }).failure?.reason).toBe("empty");
});

test("reasoning that only the total counts is still output", () => {
  const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 410 };
  const content = [{ type: "thinking" }, { type: "text", text: "[]" }];
  expect(read(200, { choices: [{ message: { content } }], usage }).reply).toMatchObject({
    text: "[]",
    usage: { output_tokens: 310 },
  });
});

test("any response gives a reply or a failure", async () => {
  const body = fc.oneof(
    fc.string(),
    fc.json(),
    fc
      .dictionary(fc.constantFrom("error", "choices", "content", "output", "usage"), fc.jsonValue())
      .map((value) => JSON.stringify(value)),
  );
  await fc.assert(
    fc.property(
      fc.constantFrom(...Protocol.options),
      fc.constantFrom(200, 302, 400, 429, 500),
      body,
      (protocol, status, text) => {
        const { reply, failure } = readResponse(protocol, { status, headers: {}, body: text });
        expect(status === 200 ? (reply ?? failure) : failure).not.toBeNull();
      },
    ),
  );
});

describe("rate headers", () => {
  const now = Date.parse("2027-01-04T12:00:00Z");

  test("OpenAI's, where the tighter of organisation and project binds", () => {
    const headers = {
      "x-ratelimit-limit-requests": "500",
      "x-ratelimit-remaining-requests": "0",
      "x-ratelimit-limit-tokens": "200000",
      "x-ratelimit-limit-project-tokens": "60000",
      "x-ratelimit-remaining-project-tokens": "59000.5",
    };
    expect(readRate(headers, "", now).buckets).toEqual({
      requests: { limit: 500, remaining: 0 },
      tokens: { limit: 60_000, remaining: 59_000.5 },
    });
  });

  test("Anthropic's, without the combined bucket when it has both parts", () => {
    const combined = { "anthropic-ratelimit-tokens-limit": "38000" };
    const parts = {
      "anthropic-ratelimit-input-tokens-limit": "30000",
      "anthropic-ratelimit-output-tokens-limit": "8000",
    };
    expect(Object.keys(readRate({ ...combined, ...parts }, "", now).buckets)).toEqual([
      "input_tokens",
      "output_tokens",
    ]);
    expect(readRate(combined, "", now).buckets).toEqual({ tokens: { limit: 38_000, remaining: null } });
  });

  test.each(["-1", "0", "", "many"])("a limit of %j is no limit", (limit) => {
    expect(readRate({ "x-ratelimit-limit-tokens": limit }, "", now).buckets).toEqual({});
  });

  test.each([
    [{ "retry-after-ms": "250", "retry-after": "1" }, "", 250],
    [{ "retry-after": "1.5" }, "try again in 9s", 1500],
    [{ "retry-after": "Mon, 04 Jan 2027 12:00:30 GMT" }, "", 30_000],
    [{ "retry-after": "-1" }, "", null],
    [{}, "Please try again in 1m41.724s.", 101_724],
    [{}, "Please try again in 20ms.", 20],
    [{}, "Please try again in a moment.", null],
  ])("%j and %j mean a wait of %j", (headers, message, wait) => {
    expect(readRate(headers, message, now).retry_after_ms).toBe(wait);
  });
});
