import { setTimeout as sleep } from "node:timers/promises";
import {
  ChangeMessageVisibilityBatchCommand,
  DeleteMessageBatchCommand,
  type Message,
  ReceiveMessageCommand,
  SendMessageBatchCommand,
  SQSClient,
} from "@aws-sdk/client-sqs";
import type { SQSBatchResponse, SQSEvent, SQSRecord } from "aws-lambda";
import { chunk } from "../../shared/collections.ts";
import type { AwsConnection } from "../../shared/services.ts";
import { WORK_QUEUE, WORKER_BATCH_SIZE } from "../resources.ts";
import { queueArnOf } from "./emulator/account.ts";

export interface PollOptions {
  connection: AwsConnection;
  queueUrl: string;
  handler: (event: SQSEvent) => Promise<SQSBatchResponse>;
  onError: (error: unknown) => void;
  /** A record for which this is true stays in the queue, invisible and unhandled, until `releaseHeld`. */
  shouldHold?: (record: SQSRecord) => boolean;
}

export interface Poller {
  releaseHeld(): Promise<void>;
  stop(): Promise<void>;
}

const MAX_INVOCATIONS = 300;
const LONG_POLL_SECONDS = 20;
const RETRY_SECONDS = 1;
const STOP_GRACE_MS = 500;
/** Inside the visibility timeout, whose expiry would count towards dead-lettering. */
const HOLD_RENEWAL_MS = (WORK_QUEUE.visibilitySeconds * 1000) / 2;

/**
 * Feeds a queue to a handler, as Lambda's event source mapping does. The queue's own visibility timeout outlasts any
 * invocation. `stop` gives running invocations a moment to finish, then puts their messages back.
 */
export function pollQueue(options: PollOptions): Poller {
  return new QueuePoller(options);
}

class QueuePoller {
  readonly #options: PollOptions;
  readonly #sqs: SQSClient;
  readonly #invocations = new Map<SQSRecord[], Promise<void>>();
  readonly #held: SQSRecord[] = [];
  readonly #holdRenewal = setInterval(() => this.releaseHeld(), HOLD_RENEWAL_MS).unref();
  #onVacancy = (): void => {};
  #polling = true;

  constructor(options: PollOptions) {
    this.#options = options;
    // The SDK's retries would keep a stopping process alive for the sake of a poll that nobody wants.
    this.#sqs = new SQSClient({ ...options.connection, cacheMiddleware: true, maxAttempts: 1, md5: false });
    void this.#poll();
  }

  /** Replaces each held message with a new one, so that holding does not raise its receive count. */
  async releaseHeld(): Promise<void> {
    for (const records of chunk(this.#held.splice(0), WORKER_BATCH_SIZE)) {
      await this.#resend(records).catch(this.#options.onError);
    }
  }

  async stop(): Promise<void> {
    this.#polling = false;
    clearInterval(this.#holdRenewal);
    await Promise.race([Promise.all(this.#invocations.values()), sleep(STOP_GRACE_MS, undefined, { ref: false })]);
    const abandoned = [...this.#invocations.keys()];
    this.#invocations.clear();
    await Promise.all(abandoned.map((records) => this.#putBack(records, 0).catch(this.#options.onError)));
  }

  async #poll(): Promise<void> {
    while (this.#polling) {
      if (this.#invocations.size >= MAX_INVOCATIONS) {
        await new Promise<void>((resolve) => {
          this.#onVacancy = resolve;
        });
        continue;
      }
      try {
        await this.#dispatch(await this.#receive());
      } catch (error) {
        if (!this.#polling) return;
        this.#options.onError(error);
        await sleep(RETRY_SECONDS * 1000, undefined, { ref: false });
      }
    }
  }

  async #receive(): Promise<SQSRecord[]> {
    const { Messages = [] } = await this.#sqs.send(
      new ReceiveMessageCommand({
        QueueUrl: this.#options.queueUrl,
        MaxNumberOfMessages: WORKER_BATCH_SIZE,
        WaitTimeSeconds: LONG_POLL_SECONDS,
        MessageSystemAttributeNames: ["All"],
      }),
    );
    return Messages.map((message) => recordOf(message, this.#options));
  }

  async #dispatch(received: SQSRecord[]): Promise<void> {
    const records: SQSRecord[] = [];
    for (const record of received) (this.#options.shouldHold?.(record) ? this.#held : records).push(record);
    if (records.length === 0) return;
    // The last poll is left to finish, since aborting it could drop a reply that is already on its way.
    if (!this.#polling) return this.#putBack(records, 0);
    const invocation = this.#invoke(records)
      .then((failed) => this.#settle(records, failed))
      .catch(this.#options.onError)
      .finally(() => {
        this.#invocations.delete(records);
        this.#onVacancy();
      });
    this.#invocations.set(records, invocation);
  }

  /** Returns the records that failed. As in Lambda, a throw or an unknown id fails them all. */
  async #invoke(records: SQSRecord[]): Promise<SQSRecord[]> {
    try {
      const { batchItemFailures } = await this.#options.handler({ Records: records });
      const ids = new Set(batchItemFailures.map((failure) => failure.itemIdentifier));
      const failed = records.filter((record) => ids.has(record.messageId));
      return failed.length === ids.size ? failed : records;
    } catch (error) {
      if (this.#polling) this.#options.onError(error);
      return records;
    }
  }

  async #settle(records: SQSRecord[], failed: SQSRecord[]): Promise<void> {
    const abandoned = !this.#invocations.has(records);
    if (abandoned) return;
    const done = records.filter((record) => !failed.includes(record));
    await Promise.all([this.#delete(done), this.#putBack(failed, RETRY_SECONDS)]);
  }

  async #resend(records: SQSRecord[]): Promise<void> {
    const Entries = records.map(({ messageId, body }) => ({ Id: messageId, MessageBody: body }));
    const { Successful } = await this.#sqs.send(
      new SendMessageBatchCommand({ QueueUrl: this.#options.queueUrl, Entries }),
    );
    await this.#delete(records.filter(({ messageId }) => Successful?.some(({ Id }) => Id === messageId)));
  }

  async #delete(records: SQSRecord[]): Promise<void> {
    if (records.length === 0) return;
    const Entries = records.map(entryOf);
    await this.#sqs.send(new DeleteMessageBatchCommand({ QueueUrl: this.#options.queueUrl, Entries }));
  }

  async #putBack(records: SQSRecord[], afterSeconds: number): Promise<void> {
    if (records.length === 0) return;
    const Entries = records.map((record) => ({ ...entryOf(record), VisibilityTimeout: afterSeconds }));
    await this.#sqs.send(new ChangeMessageVisibilityBatchCommand({ QueueUrl: this.#options.queueUrl, Entries }));
  }
}

function entryOf(record: SQSRecord): { Id: string; ReceiptHandle: string } {
  return { Id: record.messageId, ReceiptHandle: record.receiptHandle };
}

function recordOf(message: Message, { connection, queueUrl }: PollOptions): SQSRecord {
  const { MessageId = "", ReceiptHandle = "", Body = "", MD5OfBody = "", Attributes } = message;
  return {
    messageId: MessageId,
    receiptHandle: ReceiptHandle,
    body: Body,
    md5OfBody: MD5OfBody,
    attributes: Attributes as SQSRecord["attributes"],
    messageAttributes: {},
    eventSource: "aws:sqs",
    eventSourceARN: queueArnOf(queueUrl.slice(queueUrl.lastIndexOf("/") + 1)),
    awsRegion: connection.region,
  };
}
