import type { DatabaseSync } from "node:sqlite";
import { DEAD_LETTER_QUEUE, WORK_QUEUE } from "../../resources.ts";
import { queueArnOf } from "./account.ts";
import { fauxqsActions, fromFauxqs } from "./internals.ts";
import { actionOf, type Call, jsonReply, type Service } from "./service.ts";

interface Message {
  messageId: string;
  delayUntil?: number;
}

interface Queue {
  persistence?: object;
  delayedMessages: Message[];
  inflightMessages: Map<string, { visibilityDeadline: number }>;
  enqueue(message: Message): void;
  notifyWaiters(): void;
  startPollTimerIfNeeded(): void;
  waitForMessages(seconds: number): Promise<void>;
}

interface SqsStore {
  random: () => number;
  createQueue(name: string, url: string, arn: string, attributes: Record<string, string>): Queue;
  getQueue(url: string): Queue;
}

interface Input {
  QueueUrl: string;
  DelaySeconds?: number;
  WaitTimeSeconds?: number;
  Entries?: { DelaySeconds?: number }[];
}

type Action = (input: Input, store: SqsStore) => Promise<{ Messages?: unknown[] }>;
type SqsError = Error & { statusCode: number; queryErrorHeader: string };

const MAX_DELAY_SECONDS = 900;

const { SqsStore } = fromFauxqs<{ SqsStore: new () => SqsStore }>("sqs/sqsStore");
const { SqsError } = fromFauxqs<{ SqsError: new (code: string, message: string) => SqsError }>("common/errors");

const actionNamed = fauxqsActions<Action>("sqs", [
  "ChangeMessageVisibility",
  "ChangeMessageVisibilityBatch",
  "DeleteMessage",
  "DeleteMessageBatch",
  "GetQueueAttributes",
  "ReceiveMessage",
  "SendMessage",
  "SendMessageBatch",
]);

export function sqsService(database: DatabaseSync): Service {
  const store = createQueues(database);

  return async (call) => {
    const action = actionOf(call);
    const input: Input = JSON.parse(call.body.toString());
    try {
      refuseLongDelays(input);
      const output = action === "ReceiveMessage" ? receive(input, store, call) : actionNamed(action)(input, store);
      return jsonReply(200, await output);
    } catch (error) {
      if (!(error instanceof SqsError)) throw error;
      return jsonReply(error.statusCode, error, { "x-amzn-query-error": error.queryErrorHeader });
    }
  };
}

function refuseLongDelays(input: Input): void {
  if ((input.Entries ?? [input]).some(({ DelaySeconds = 0 }) => DelaySeconds > MAX_DELAY_SECONDS)) {
    throw new SqsError("InvalidParameterValue", `DelaySeconds must be at most ${MAX_DELAY_SECONDS}.`);
  }
}

/** fauxqs's own long poll wakes every 20 ms, and hands the next message to a client that has hung up. */
async function receive(input: Input, store: SqsStore, { socket }: Call): Promise<object> {
  const deadline = Date.now() + (input.WaitTimeSeconds ?? 0) * 1000;
  while (!socket?.destroyed) {
    const received = await actionNamed("ReceiveMessage")({ ...input, WaitTimeSeconds: 0 }, store);
    if (received.Messages || Date.now() >= deadline) return received;
    const queue = store.getQueue(input.QueueUrl);
    await queue.waitForMessages(Math.max(0, nextDue(queue, deadline) - Date.now()) / 1000);
  }
  return {};
}

function nextDue(queue: Queue, latest: number): number {
  let due = latest;
  for (const { delayUntil = latest } of queue.delayedMessages) due = Math.min(due, delayUntil);
  for (const { visibilityDeadline } of queue.inflightMessages.values()) due = Math.min(due, visibilityDeadline);
  return due;
}

function createQueues(database: DatabaseSync): SqsStore {
  database.exec(
    "CREATE TABLE IF NOT EXISTS messages (id TEXT PRIMARY KEY, queue TEXT NOT NULL, message TEXT NOT NULL)",
  );
  const store = new SqsStore();
  // Oldest first, which is nearer to SQS than fauxqs's random pick.
  store.random = () => 0;
  const create = (
    definition: { name: string; visibilitySeconds: number },
    attributes: Record<string, string>,
  ): void => {
    const { name, visibilitySeconds } = definition;
    const queue = store.createQueue(name, name, queueArnOf(name), {
      VisibilityTimeout: `${visibilitySeconds}`,
      ...attributes,
    });
    queue.startPollTimerIfNeeded = () => {};
    persist(queue, name, database);
  };
  const redrive = {
    deadLetterTargetArn: queueArnOf(DEAD_LETTER_QUEUE.name),
    maxReceiveCount: WORK_QUEUE.maxReceiveCount,
  };
  create(DEAD_LETTER_QUEUE, {});
  create(WORK_QUEUE, { RedrivePolicy: JSON.stringify(redrive) });
  return store;
}

/** A receive is not stored: its receiver dies with this process, so after a restart the message is simply visible. */
function persist(queue: Queue, name: string, database: DatabaseSync): void {
  for (const row of database.prepare("SELECT message FROM messages WHERE queue = ? ORDER BY rowid").iterate(name)) {
    queue.enqueue(JSON.parse(row.message as string));
  }
  const replace = database.prepare("REPLACE INTO messages VALUES (?, ?, ?)");
  const remove = database.prepare("DELETE FROM messages WHERE id = ?");
  // A new delay or visibility timeout may end before the time that a long poll is sleeping until.
  queue.persistence = {
    insertMessage(_name: string, message: Message): void {
      replace.run(message.messageId, name, JSON.stringify(message));
      queue.notifyWaiters();
    },
    deleteMessage: (id: string) => remove.run(id),
    updateMessageInflight: () => queue.notifyWaiters(),
    updateMessageReady: () => {},
  };
}
