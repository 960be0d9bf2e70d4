import type { SQSRecord } from "aws-lambda";
import { expect, it, onTestFinished, vi } from "vitest";
import { type PollOptions, pollQueue } from "../../infra/local/queue-poller.ts";
import { WORK_QUEUE } from "../../infra/resources.ts";
import { startWithClients } from "./clients.ts";

const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 60_000, interval: 20 });

async function setUp() {
  const { sqs, connection, QUEUE_URL: QueueUrl, DEAD_LETTER_QUEUE_URL } = await startWithClients();
  const errors: unknown[] = [];
  return {
    errors,
    deadLetterUrl: DEAD_LETTER_QUEUE_URL,
    send: (bodies: string[], DelaySeconds = 0) =>
      sqs.sendMessageBatch({
        QueueUrl,
        Entries: bodies.map((MessageBody, index) => ({ Id: `${index}`, MessageBody, DelaySeconds })),
      }),
    poll(handler: PollOptions["handler"], queueUrl = QueueUrl) {
      const poller = pollQueue({ connection, queueUrl, handler, onError: (error) => errors.push(error) });
      onTestFinished(() => poller.stop());
      return poller;
    },
    async counts() {
      const { Attributes } = await sqs.getQueueAttributes({ QueueUrl, AttributeNames: ["All"] });
      return {
        visible: Number(Attributes?.ApproximateNumberOfMessages),
        inFlight: Number(Attributes?.ApproximateNumberOfMessagesNotVisible),
      };
    },
  };
}

function collectInto(seen: SQSRecord[], fails = (_record: SQSRecord) => false): PollOptions["handler"] {
  return async ({ Records }) => {
    seen.push(...Records);
    return { batchItemFailures: Records.filter(fails).map((record) => ({ itemIdentifier: record.messageId })) };
  };
}

it("delivers a delayed message as a Lambda record, no earlier than it is due, and deletes it", async () => {
  const { send, poll, counts } = await setUp();
  const seen: SQSRecord[] = [];
  poll(collectInto(seen));
  await send(["hello"], 1);

  await eventually(() => expect(seen).toHaveLength(1));
  expect(seen[0]).toMatchObject({
    body: "hello",
    eventSourceARN: "arn:aws:sqs:us-east-1:000000000000:plumbline-work",
    attributes: { ApproximateReceiveCount: "1" },
  });
  const { SentTimestamp, ApproximateFirstReceiveTimestamp } = seen[0].attributes;
  expect(Number(ApproximateFirstReceiveTimestamp) - Number(SentTimestamp)).toBeGreaterThanOrEqual(1000);
  await eventually(async () => expect(await counts()).toEqual({ visible: 0, inFlight: 0 }));
});

it("runs 300 invocations at once, and the rest as those finish", async () => {
  const { send, poll, counts } = await setUp();
  for (let batch = 0; batch < 302; batch++) await send([..."0123456789"]);
  const gate = Promise.withResolvers<void>();
  const handler = vi.fn(() => gate.promise.then(() => ({ batchItemFailures: [] })));
  poll(handler);

  await eventually(() => expect(handler).toHaveBeenCalledTimes(300));
  expect(await counts()).toEqual({ visible: 20, inFlight: 3000 });
  gate.resolve();
  await eventually(async () => expect(await counts()).toEqual({ visible: 0, inFlight: 0 }));
  expect(handler).toHaveBeenCalledTimes(302);
});

it("retries a failed item alone, then moves it to the dead-letter queue", async () => {
  const { send, poll, deadLetterUrl } = await setUp();
  const seen: SQSRecord[] = [];
  const dead: SQSRecord[] = [];
  await send(["good", "bad"]);
  poll(collectInto(seen, (record) => record.body === "bad"));
  poll(collectInto(dead), deadLetterUrl);

  await eventually(() =>
    expect(dead).toMatchObject([{ body: "bad", eventSourceARN: expect.stringMatching(/dead-letters$/) }]),
  );
  expect(seen.map((record) => record.body)).toEqual(["good", ...Array(WORK_QUEUE.maxReceiveCount).fill("bad")]);
});

it("reports a handler that throws, and retries its whole batch", async () => {
  const { send, poll, errors } = await setUp();
  const seen: SQSRecord[] = [];
  await send(["a", "b"]);
  poll(vi.fn(collectInto(seen)).mockRejectedValueOnce(new Error("broken")));

  await eventually(() => expect(seen).toHaveLength(2));
  expect(errors).toEqual([new Error("broken")]);
});

it("on stop, puts back what a stuck invocation holds and takes nothing more", async () => {
  const { send, poll, counts, errors } = await setUp();
  const handler = vi.fn(() => new Promise<never>(() => {}));
  const poller = poll(handler);
  await send(["stuck"]);
  await eventually(() => expect(handler).toHaveBeenCalled());

  await poller.stop();
  await send(["later"]);
  await eventually(async () => expect(await counts()).toEqual({ visible: 2, inFlight: 0 }));
  expect(handler).toHaveBeenCalledTimes(1);
  expect(errors).toEqual([]);
});
