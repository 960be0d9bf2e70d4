import { AsyncLocalStorage } from "node:async_hooks";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { S3Client } from "@aws-sdk/client-s3";
import { SQSClient } from "@aws-sdk/client-sqs";
import { afterEach, expect, test, vi } from "vitest";
import { findAttempt } from "../../shared/store/attempts.ts";
import { seededDraw } from "../support/rate-limit-random.ts";
import { ON_OPENAI, reportNumberOf, reportStack, rightAnswer } from "../support/reports.ts";

afterEach(() => vi.restoreAllMocks());

const insideWorker = new AsyncLocalStorage();
const wrapWorker = (worker) => (event) => insideWorker.run(true, () => worker(event));

/** Stands in for the worker's AWS calls, past the SDK's own retries. `real` makes the call. */
function disturb(Client, fault) {
  const original = Client.prototype.send;
  vi.spyOn(Client.prototype, "send").mockImplementation(function (command, ...rest) {
    const real = () => original.call(this, command, ...rest);
    return insideWorker.getStore() ? fault(command, real) : real();
  });
}

async function expectEachCountedOnce(stack, { results, aggregates }, count) {
  expect(results.map(({ status, f1 }) => [status, f1])).toEqual(Array(count).fill(["completed", 1]));
  expect(new Set(results.map(({ case_id }) => case_id)).size).toBe(count);
  expect(aggregates[0]).toMatchObject({ completed: count, coverage: { executions: { total: count, scored: count } } });
  for (const { execution_id, attempts } of results) {
    expect((await findAttempt(stack.services, execution_id, attempts)).exchange.reply.text).toContain("ping");
  }
}

test.each([{}, { throttle_seconds: 0 }])("every message delivered twice: %o", async (pacing) => {
  const twice = (worker) => async (event) => {
    const [first] = await Promise.all([worker(event), worker(event)]);
    await worker(event);
    return first;
  };
  const { stack, provider } = await reportStack(12, { wrapWorker: twice });
  await expectEachCountedOnce(stack, await stack.run({ ...ON_OPENAI, ...pacing }), 12);
  expect(provider.calls).toHaveLength(12);
});

test("dropped connections, hangs, 5xx and errors under HTTP 200", async () => {
  const faults = [
    { fault: "drop" },
    { fault: "hang" },
    { fault: "server_error" },
    { fault: "overloaded" },
    { status: 200, body: { error: { message: "The server had an error", type: "server_error" } } },
  ];
  const seen = new Set();
  const reply = (call) => {
    const n = reportNumberOf(call);
    const isFirst = !seen.has(n);
    seen.add(n);
    return isFirst && n % 2 === 1 ? faults[(n - 1) / 2] : rightAnswer(call);
  };
  const { stack, provider, configDir } = await reportStack(10, { reply });
  const settings = `openai: { protocol: openai, base_url: "${provider.url}/v1", api_key_env: OPENAI_API_KEY, timeout_seconds: 5, default_model: m }`;
  await writeFile(join(configDir, "providers.yaml"), settings);
  const report = await stack.run(ON_OPENAI);
  await expectEachCountedOnce(stack, report, 10);
  expect(report.results.map(({ attempts }) => attempts)).toEqual([1, 2, 1, 2, 1, 2, 1, 2, 1, 2]);
});

test("DynamoDB throttling and unprocessed items", async () => {
  const random = seededDraw(7);
  let injected = 0;
  disturb(DynamoDBClient, async (command, real) => {
    const unprocessed = command.input.RequestItems;
    if (random([0, 1]) > (unprocessed ? 0.6 : 0.08)) return real();
    injected++;
    if (unprocessed) return { UnprocessedItems: unprocessed };
    throw Object.assign(new Error("Throughput exceeded"), { name: "ProvisionedThroughputExceededException" });
  });
  const { stack, provider } = await reportStack(40, { wrapWorker });
  await expectEachCountedOnce(stack, await stack.run(ON_OPENAI), 40);
  expect(injected).toBeGreaterThan(3);
  expect(provider.calls).toHaveLength(40);

  await stack.run({ ...ON_OPENAI, reuse: true });
  expect(provider.calls).toHaveLength(40);
});

test("partly failed SQS batches", async () => {
  const random = seededDraw(11);
  disturb(SQSClient, async (command, real) => {
    const { Entries } = command.input;
    const failed = Entries.filter(() => random([0, 1]) < 0.25);
    command.input.Entries = Entries.filter((entry) => !failed.includes(entry));
    if (command.input.Entries.length > 0) await real();
    return { Failed: failed.map(({ Id }) => ({ Id, Code: "InternalError", SenderFault: false })) };
  });
  const { stack, provider } = await reportStack(40, { wrapWorker });
  await expectEachCountedOnce(stack, await stack.run(ON_OPENAI), 40);
  expect(provider.calls).toHaveLength(40);
});

test("a failed S3 write, whether or not it was stored, loses no reply", async () => {
  const tried = new Set();
  disturb(S3Client, async ({ input: { Key, Body } }, real) => {
    if (!Body || tried.has(Key)) return real();
    if (tried.add(Key).size % 2 === 0) await real();
    throw new Error("InternalError");
  });
  const { stack, provider } = await reportStack(10, { wrapWorker });
  await expectEachCountedOnce(stack, await stack.run(ON_OPENAI), 10);
  expect(provider.calls).toHaveLength(10);
});

test("a reply that was stored is not asked for again when the row's write fails", async () => {
  const tried = new Set();
  disturb(DynamoDBClient, async ({ input }, real) => {
    if (input.ExpressionAttributeValues?.[":status"]?.S !== "completed" || tried.has(input.Key.sk.S)) return real();
    tried.add(input.Key.sk.S);
    throw new Error("InternalServerError");
  });
  const { stack, provider } = await reportStack(5, { wrapWorker });
  await expectEachCountedOnce(stack, await stack.run(ON_OPENAI), 5);
  expect([tried.size, provider.calls.length]).toEqual([5, 5]);
});

test("a dead letter becomes a failure that resume retries", async () => {
  let isPoisoned = true;
  const poison = (worker) => async (event) => {
    const isBad = ({ body, eventSourceARN }) =>
      isPoisoned && JSON.parse(body).job.execution_id === 2 && !eventSourceARN.includes("dead");
    const bad = event.Records.filter(isBad).map(({ messageId }) => ({ itemIdentifier: messageId }));
    const good = event.Records.filter((record) => !isBad(record));
    if (good.length > 0) await worker({ Records: good });
    return { batchItemFailures: bad };
  };
  const { stack } = await reportStack(3, { wrapWorker: poison });
  const { runs, results } = await stack.run(ON_OPENAI);
  expect(results.map(({ failure_reason }) => failure_reason)).toEqual([null, "internal", null]);
  expect(results[1].error_message).toMatch(/dead-lettered/);

  isPoisoned = false;
  await stack.call("POST", `/runs/${runs[0].id}/resume`);
  await expectEachCountedOnce(stack, await stack.report(runs), 3);
});

test("the sweep finishes a launch that stopped half way", async () => {
  const { stack } = await reportStack(3);
  vi.spyOn(stack.services.table, "putAll").mockRejectedValueOnce(new Error("the process died here"));
  expect((await stack.call("POST", "/runs", ON_OPENAI)).status).toBe(500);
  await expectEachCountedOnce(stack, await stack.report([{ id: 1 }]), 3);
  expect((await stack.call("GET", "/runs")).body.runs).toHaveLength(1);
});
