import { setTimeout as sleep } from "node:timers/promises";
import { GetQueueAttributesCommand, SendMessageBatchCommand, type SQSClient } from "@aws-sdk/client-sqs";
import pMap from "p-map";
import { chunk } from "../collections.ts";
import { messageOf, UnavailableError } from "../errors.ts";
import { sqsDelaySeconds } from "../pacing/countdown.ts";
import type { Job, QueueMessage, ScheduledJob } from "./jobs.ts";

const BATCH_MESSAGES = 10;
const BATCH_TRIES = 6;
const PING_TIMEOUT_MS = 5000;

export class Queue {
  readonly #client: SQSClient;
  readonly #url: string;

  constructor(client: SQSClient, url: string) {
    this.#client = client;
    this.#url = url;
  }

  /** `dueAt` is in epoch milliseconds, and may be any time ahead. */
  send(job: Job, dueAt?: number): Promise<void> {
    return this.#sendBatch([{ job, due_at: dueAt }]);
  }

  async sendAll(jobs: ScheduledJob[]): Promise<void> {
    await pMap(chunk(jobs, BATCH_MESSAGES), (batch) => this.#sendBatch(batch), { concurrency: 8 });
  }

  async assertAnswers(): Promise<void> {
    const command = new GetQueueAttributesCommand({ QueueUrl: this.#url, AttributeNames: ["QueueArn"] });
    try {
      await this.#client.send(command, { abortSignal: AbortSignal.timeout(PING_TIMEOUT_MS) });
    } catch (error) {
      throw new UnavailableError(`The queue does not answer (${messageOf(error)}); nothing was launched, so try again`);
    }
  }

  async #sendBatch(jobs: ScheduledJob[]): Promise<void> {
    let unsent = jobs;
    for (let tries = 0; tries < BATCH_TRIES; tries++) {
      const entries = unsent.map((scheduled, index) => ({
        Id: String(index),
        MessageBody: JSON.stringify({ format: 1, ...scheduled } satisfies QueueMessage),
        DelaySeconds: sqsDelaySeconds(scheduled.due_at ?? 0, Date.now()),
      }));
      // SQS reports a partly failed batch under HTTP 200.
      const { Failed } = await this.#client.send(
        new SendMessageBatchCommand({ QueueUrl: this.#url, Entries: entries }),
      );
      unsent = unsent.filter((_, index) => Failed?.some(({ Id }) => Id === String(index)));
      if (unsent.length === 0) return;
      await sleep(Math.random() * 25 * 2 ** tries);
    }
    throw new UnavailableError("The queue kept refusing messages");
  }
}
