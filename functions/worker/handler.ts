import { setTimeout as sleep } from "node:timers/promises";
import { BatchProcessor, EventType, processPartialResponse } from "@aws-lambda-powertools/batch";
import type { SQSBatchResponse, SQSEvent, SQSRecord } from "aws-lambda";
import { sqsDelaySeconds } from "../../shared/pacing/countdown.ts";
import { type Job, QueueMessage } from "../../shared/queue/jobs.ts";
import { pace } from "../../shared/runs/dispatcher.ts";
import { abandonExecution, execute } from "../../shared/runs/execute.ts";
import type { Services } from "../../shared/services.ts";
import { TASKS } from "./tasks.ts";

export type Worker = (event: SQSEvent) => Promise<SQSBatchResponse>;

async function runJob(services: Services, job: Job): Promise<void> {
  if (job.kind === "execute") return execute(services, job);
  if (job.kind === "pace") return pace(services, job.budget, [job.event]);
  await (await TASKS[job.kind]()).run(services, job.id);
}

async function abandonJob(services: Services, job: Job): Promise<void> {
  services.log.error("A job was dead-lettered", new Error(JSON.stringify(job)));
  if (job.kind === "execute") return abandonExecution(services, job);
  if (job.kind !== "pace") await (await TASKS[job.kind]()).abandon?.(services, job.id);
}

async function handleRecord(services: Services, { body, eventSourceARN }: SQSRecord): Promise<void> {
  const { job, due_at: dueAt = 0 } = QueueMessage.parse(JSON.parse(body));
  const deadLetters = services.settings.DEAD_LETTER_QUEUE_URL.split("/").at(-1);
  if (eventSourceARN.endsWith(`:${deadLetters}`)) return abandonJob(services, job);

  // SQS delays by whole seconds, 900 at most. A new message spends no receive count, and the last fraction is slept.
  if (sqsDelaySeconds(dueAt, Date.now()) > 0) return services.queue.send(job, dueAt);
  if (dueAt > Date.now()) await sleep(dueAt - Date.now());
  await runJob(services, job);
}

/** Serves both the work queue and its dead-letter queue. */
export function createWorker(services: Services): Worker {
  const handleAndLog = (record: SQSRecord): Promise<void> =>
    handleRecord(services, record).catch((error) => {
      services.log.error("A job failed, and will be delivered again", error);
      throw error;
    });
  // A processor keeps its batch's state, and on a laptop many batches run at once.
  return (event) =>
    processPartialResponse(event, handleAndLog, new BatchProcessor(EventType.SQS), { throwOnFullBatchFailure: false });
}
