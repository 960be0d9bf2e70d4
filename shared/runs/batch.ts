import { BadInputError } from "../errors.ts";
import { cancelBatch } from "../providers/batch.ts";
import { BatchCallError } from "../providers/batch-api.ts";
import { type Failure, isTransient } from "../scoring/failure.ts";
import type { Services } from "../services.ts";
import {
  type BatchJob,
  batchJobId,
  findBatchJob,
  leaseBatchJob,
  renewBatchJob,
  saveBatchJob,
} from "../store/batches.ts";
import { settleCost } from "../store/cost-ledger.ts";
import { getRun } from "../store/runs.ts";
import { type BatchTurn, collect, submitNext } from "./batch-rows.ts";
import { contextOf } from "./context.ts";
import { haltRun } from "./finish.ts";
import { leaseEnd, whileRenewing } from "./lease.ts";
import { ExecutionIds, type Run } from "./run.ts";

const POLL_MS = { first: 1000, longest: 60_000 };
/** A message may come a moment early by the receiver's clock. */
const CLOCK_SLACK_MS = 500;
const MAX_FAILURES_IN_A_ROW = 20;

/** A batch from before a resume may hold replies that are paid for, so nothing is submitted until it is collected. */
async function isWaitingForEarlierJob({ services, job }: BatchTurn): Promise<boolean> {
  for (let epoch = 0; epoch < job.epoch; epoch++) {
    const id = batchJobId({ id: job.run_id, epoch });
    if (!(await findBatchJob(services, id))?.open.length) continue;
    await services.queue.send({ kind: "batch", id });
    return true;
  }
  return false;
}

/** True while there is more to do. The job is saved after each step, and left alone once its lease is lost. */
async function takeTurn(turn: BatchTurn): Promise<boolean> {
  const { services, job, endpoint, isStopped } = turn;
  const save = (): Promise<boolean> => saveBatchJob(services, job, leaseEnd());
  for (const batch of job.open) {
    if (isStopped) await cancelBatch(endpoint, batch.provider_id);
    if (!(await collect(turn, batch))) continue;
    job.open = job.open.filter((other) => other !== batch);
    if (!(await save())) return false;
  }
  if (isStopped) return job.open.length > 0;
  if (job.next === 0 && (await isWaitingForEarlierJob(turn))) return true;

  const work = await services.bucket.getDocument(job.work_key, ExecutionIds);
  while (job.next < work.length && (await submitNext(turn, work))) {
    if (!(await save())) return false;
  }
  return job.open.length > 0 || job.next < work.length;
}

function failureOf({ log }: Services, error: unknown): Failure {
  if (error instanceof BatchCallError) return error.failure;
  if (error instanceof BadInputError) return { reason: "not_ready", message: error.message };
  log.error("Could not advance a run's batches", error as Error);
  return { reason: "internal", message: "The run's batches could not be advanced; see the worker's log, then resume" };
}

/** Halts the run, whose resume tries the open batches again. If that has happened, they are given up as spent. */
async function giveUp(services: Services, run: Run, job: BatchJob, failure: Failure): Promise<void> {
  job.failures = 0;
  if (run.epoch === job.epoch) return haltRun(services, run.id, failure);
  for (const { hold } of job.open.splice(0)) {
    if (hold) await settleCost(services, hold, hold.usd);
  }
}

/** True when the job is to have another turn. */
async function tryTurn(services: Services, job: BatchJob): Promise<boolean> {
  const run = await getRun(services, job.run_id);
  try {
    const { endpoint } = (await contextOf(services, run)).steps.target;
    const isStopped = run.halt !== null || run.epoch !== job.epoch;
    const hasMore = await takeTurn({ services, run, job, endpoint, isStopped });
    job.failures = 0;
    return hasMore;
  } catch (error) {
    const failure = failureOf(services, error);
    const mayPass = isTransient(failure) || failure.reason === "internal";
    if (mayPass && ++job.failures < MAX_FAILURES_IN_A_ROW) return true;
    await giveUp(services, run, job, failure);
    return false;
  }
}

/** Submits and polls a batched run's calls. It sends itself on through the queue until every batch has ended. */
export async function advanceBatches(services: Services, id: string): Promise<void> {
  const job = await leaseBatchJob(services, id, leaseEnd());
  if (!job) return;
  const renew = (until: number): Promise<void> => renewBatchJob(services, job, until);
  const hasMore = await whileRenewing(services, renew, () => tryTurn(services, job));

  const age = Date.now() - job.created_at;
  const pollAt = Math.round(Date.now() + Math.min(POLL_MS.longest, POLL_MS.first + age / 5));
  const isStillOurs = await saveBatchJob(services, job, pollAt - CLOCK_SLACK_MS);
  if (isStillOurs && hasMore) await services.queue.send({ kind: "batch", id }, pollAt);
}
