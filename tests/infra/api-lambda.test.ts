import { randomBytes } from "node:crypto";
import { gunzipSync } from "node:zlib";
import { Hono } from "hono";
import { expect, it } from "vitest";
import { toLambdaHandler } from "../../functions/api/lambda.ts";

function replyOf(text: string, headers = {}) {
  const handler = toLambdaHandler(new Hono().get("/api/large", (c) => c.json({ text })));
  const requestContext = { domainName: "gateway.example.com", http: { method: "GET" } };
  return handler({ version: "2.0", rawPath: "/api/large", headers, requestContext });
}

it("gets a reply of over 6 MB through Lambda by compressing it", async () => {
  const text = "The café's report says whoami /all. ".repeat(250_000);
  const { statusCode, headers, body, isBase64Encoded } = await replyOf(text, { "accept-encoding": "gzip, br" });
  expect([statusCode, headers["content-encoding"], isBase64Encoded]).toEqual([200, "gzip", true]);
  expect(JSON.parse(String(gunzipSync(Buffer.from(body, "base64")))).text === text).toBe(true);
});

it("leaves a reply plain for a caller who does not accept gzip", async () => {
  expect(await replyOf("small")).toMatchObject({ statusCode: 200, body: '{"text":"small"}', isBase64Encoded: false });
});

it.each([
  ["will not compress", randomBytes(5_000_000).toString("base64"), { "accept-encoding": "gzip" }],
  ["fits only until Lambda escapes it again", '"'.repeat(2_000_000), {}],
])("says so when a reply %s", async (_, text, headers) => {
  const { statusCode, body } = await replyOf(text, headers);
  expect([statusCode, JSON.parse(body).detail]).toEqual([422, expect.stringContaining("over Lambda's 6 MB")]);
});
