import { expect, onTestFinished, test, vi } from "vitest";
import { listenOnLoopback } from "../../infra/local/listener.ts";
import { openStack } from "../support/stack.ts";

test("a request that arrives while the stack starts is answered", async () => {
  const { url, close } = await listenOnLoopback(0);
  await close();
  const starting = openStack({ port: Number(new URL(url).port) });
  onTestFinished(async () => (await starting).stop());
  const reply = await vi.waitUntil(() => fetch(`${url}/api/health`).catch(() => null), {
    timeout: 25_000,
    interval: 5,
  });
  expect(reply.status).toBe(200);
});
