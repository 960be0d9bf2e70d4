import { afterEach, describe, expect, test } from "vitest";
import { Exchange } from "../../shared/models/exchange.ts";
import {
  BATCH_LIMITS,
  cancelBatch,
  pollBatch,
  splitIntoBatches,
  submitBatch,
  supportsBatch,
} from "../../shared/providers/batch.ts";
import { BatchCallError, type BatchRow } from "../../shared/providers/batch-api.ts";
import { type Endpoint, resolveEndpoint } from "../../shared/providers/endpoint.ts";
import { send } from "../../shared/providers/send.ts";
import {
  type LoopbackOptions,
  type LoopbackProvider,
  type Scripted,
  startLoopbackProvider,
} from "../support/loopback-provider.ts";
import { HOSTED, requestFor, settings } from "./fixtures.ts";

let server: LoopbackProvider;
afterEach(() => server.close());

async function start(choice: { provider: string; model: string }, options: LoopbackOptions = {}) {
  server = await startLoopbackProvider(options);
  return resolveEndpoint(choice, settings, server.env);
}

const rowsOf = (endpoint: Endpoint, ids: string[]) =>
  ids.map((id) => ({ id, request: requestFor(endpoint, `About\n"${id}" é`) }));

async function collect(endpoint: Endpoint, batchId: string, rows: BatchRow[]) {
  const state = await pollBatch(endpoint, batchId);
  if (!state.ended) throw new Error("The batch is still running");
  return rows.map(({ id, request }) => Exchange.parse(state.exchangeFor(id, request)));
}

describe.each(HOSTED.slice(0, 2))("$provider", (choice) => {
  test("rows that come back out of order have the request and reply of a direct call", async () => {
    const endpoint = await start(choice, {
      reply: (call) => call.text,
      batch: ({ polls }) => (polls > 1 ? "ended" : "running"),
    });
    const rows = rowsOf(endpoint, ["1", "2", "3"]);
    const batchId = await submitBatch(endpoint, rows);
    expect(await pollBatch(endpoint, batchId)).toEqual({ ended: false });
    const exchanges = await collect(endpoint, batchId, rows);
    expect(server.calls.map((call) => call.body)).toEqual(rows.map((row) => row.request.body));
    const direct = await Promise.all(rows.map((row) => send(endpoint, row.request)));
    expect(exchanges).toMatchObject(direct.map(({ request, reply }) => ({ request, reply, failure: null })));
  });

  test("a partial batch keeps what finished and gives each other row its own reason", async () => {
    const script: Record<string, Scripted> = {
      good: "[]",
      cut: { text: "[", finish: "length" },
      long: { fault: "too_long" },
      broken: { fault: "server_error" },
      late: { fault: "hang" },
    };
    const endpoint = await start(choice, { reply: (call) => script[call.customId ?? ""] ?? "" });
    const rows = rowsOf(endpoint, Object.keys(script));
    const exchanges = await collect(endpoint, await submitBatch(endpoint, rows), [
      ...rows,
      ...rowsOf(endpoint, ["absent"]),
    ]);
    const reasons = exchanges.map(({ failure }) => failure?.reason);
    expect(reasons.slice(0, 5)).toEqual([undefined, "truncated", "too_long", "provider_error", "timeout"]);
    expect(exchanges[5]).toMatchObject({
      reply: null,
      failure: { reason: expect.stringMatching(/timeout|provider_error/) },
    });
  });

  test("a batch whose only row expired still ends", async () => {
    const endpoint = await start(choice, { reply: () => ({ fault: "hang" }) });
    const rows = rowsOf(endpoint, ["1"]);
    expect(await collect(endpoint, await submitBatch(endpoint, rows), rows)).toMatchObject([
      { failure: { reason: "timeout" } },
    ]);
  });

  test("cancelling ends the batch, and can be repeated", async () => {
    const endpoint = await start(choice, { batch: () => "running" });
    const rows = rowsOf(endpoint, ["1"]);
    const batchId = await submitBatch(endpoint, rows);
    await cancelBatch(endpoint, batchId);
    expect(await collect(endpoint, batchId, rows)).toMatchObject([{ failure: { reason: "cancelled" } }]);
    await expect(cancelBatch(endpoint, batchId)).resolves.toBeUndefined();
  });

  test("a failed call to the batch API carries its reason", async () => {
    const endpoint = await start(choice);
    await expect(submitBatch(endpoint, rowsOf(endpoint, ["same", "same"]))).rejects.toMatchObject({
      failure: { reason: "rejected" },
    });
    await expect(pollBatch(endpoint, "unknown")).rejects.toBeInstanceOf(BatchCallError);
  });
});

test("a batch that OpenAI had no room for fails every row as throttled", async () => {
  const endpoint = await start({ provider: "openai", model: "gpt-6-luna" }, { batch: () => "failed" });
  const rows = rowsOf(endpoint, ["1", "2"]);
  const exchanges = await collect(endpoint, await submitBatch(endpoint, rows), rows);
  expect(exchanges.map(({ failure }) => failure?.reason)).toEqual(["throttled", "throttled"]);
});

test("rows are split at the vendor's limits of count and size", async () => {
  const endpoint = await start({ provider: "openai", model: "gpt-6-luna" });
  const sizesOf = (count: number, body: string) => {
    const rows = Array.from({ length: count }, (_, index) => ({
      id: `${index}`,
      request: { url: "", headers: {}, body },
    }));
    return splitIntoBatches(endpoint, rows).map((batch) => batch.length);
  };
  expect(sizesOf(0, "{}")).toEqual([]);
  expect(sizesOf(BATCH_LIMITS.openai.maxRequests + 1, "{}")).toEqual([50_000, 1]);
  expect(sizesOf(25, "é".repeat(5_000_000))).toEqual([19, 6]);
});

test("other providers are refused before anything is sent", async () => {
  const endpoint = await start({ provider: "lmstudio", model: "qwen3-8b" });
  expect(supportsBatch(endpoint)).toBe(false);
  await expect(submitBatch(endpoint, rowsOf(endpoint, ["1"]))).rejects.toThrow("lmstudio has no batch API");
});
