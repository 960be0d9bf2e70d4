import pMap from "p-map";
import { z } from "zod";
import { chunk } from "../collections.ts";
import { sum } from "../numbers.ts";
import { pollBatch, splitIntoBatches, submitBatch } from "../providers/batch.ts";
import { BatchCallError, type BatchRow } from "../providers/batch-api.ts";
import type { Endpoint } from "../providers/endpoint.ts";
import type { Services } from "../services.ts";
import { cacheCharactersOf } from "../settings.ts";
import { findAttempt, findReply } from "../store/attempts.ts";
import type { BatchJob, OpenBatch } from "../store/batches.ts";
import { type CostHold, holdCost, settleCost, writeOffHolds } from "../store/cost-ledger.ts";
import { getExecution } from "../store/executions.ts";
import { attemptOf, costAgainstCap, keepAttempt, requestHashOf, worstCostOf } from "./call.ts";
import { type NextCall, prepareNextCall } from "./context.ts";
import { BILLED_SHARE, type Execution } from "./execution.ts";
import { costCapFailure, haltRun } from "./finish.ts";
import type { Run } from "./run.ts";

/** Far below the providers' limits, so that a batch and its results fit in a small worker. */
const ROWS_PER_BATCH = 250;
const PROVIDER_DEADLINE_MS = 25 * 3_600_000;
const CONCURRENCY = { concurrency: 16 };

const SubmittedRows = z.array(z.object({ id: z.int(), attempts: z.int() }));

interface Row extends BatchRow {
  execution: Execution;
  call: NextCall;
}

/** One worker's go at a run's batches. */
export interface BatchTurn {
  services: Services;
  run: Run;
  job: BatchJob;
  endpoint: Endpoint;
  /** The run has halted since the job began, and may have been resumed under another job. */
  isStopped: boolean;
}

async function loadRow({ services, run }: BatchTurn, id: number, attempts?: number): Promise<Row> {
  const stored = await getExecution(services, run, id);
  const execution: Execution = { ...stored, role: "target", attempts: attempts ?? stored.attempts };
  const call = await prepareNextCall(services, run, execution);
  return { id: String(id), request: call.request, execution, call };
}

/** A start of `ids`. Submitting holds several copies of each request, so long articles make for small batches. */
async function loadWhatFits(turn: BatchTurn, ids: number[]): Promise<Row[]> {
  const rows: Row[] = [];
  for (const group of chunk(ids, CONCURRENCY.concurrency)) {
    rows.push(...(await Promise.all(group.map((id) => loadRow(turn, id)))));
    if (sum(rows.map(({ request }) => request.body.length)) > cacheCharactersOf(turn.services.settings) / 4) break;
  }
  return rows;
}

/** A worker finds each one's reply stored, and scores it as it would a live one. A row that failed is retried live. */
function handToWorkers({ services, run }: BatchTurn, ids: number[]): Promise<void> {
  return services.queue.sendAll(ids.map((id) => ({ job: { kind: "execute", run_id: run.id, execution_id: id } })));
}

async function hasStoredReply({ services, run }: BatchTurn, { execution, call }: Row): Promise<boolean> {
  if (run.reuse && (await findReply(services, requestHashOf(execution, call)))) return true;
  return run.epoch > 0 && (await findAttempt(services, execution.execution_id, execution.attempts + 1)) !== null;
}

function worstBatchedCost({ call }: Row): number {
  return (worstCostOf(call) ?? 0) * BILLED_SHARE.batched;
}

/** A start of `wanted` that the cost cap has room for, with its cost held. */
async function affordable(turn: BatchTurn, wanted: Row[]): Promise<{ rows: Row[]; hold: CostHold | null }> {
  const { services, run, job } = turn;
  const { cost_cap: cap } = run;
  if (!cap) return { rows: wanted, hold: null };
  const name = `batch_${run.id}_${job.epoch}_${job.next}`;
  // A worker that died at this point may have submitted these rows.
  await writeOffHolds(services, cap, [name]);
  for (let rows = wanted; ; rows = rows.slice(0, Math.ceil(rows.length / 2))) {
    const hold = { cap, name, usd: sum(rows.map(worstBatchedCost)) };
    const room = await holdCost(services, hold, Date.now() + PROVIDER_DEADLINE_MS);
    if (room === "held") return { rows, hold };
    if (rows.length > 1) continue;
    if (room === "spent") await haltRun(services, run.id, costCapFailure(run));
    return { rows: [], hold: null };
  }
}

/** A submission that got no answer may have been taken, and will then be billed. */
function isUnanswered(error: unknown): boolean {
  return error instanceof BatchCallError && ["network", "timeout"].includes(error.failure.reason);
}

/** Submits as many of the rows as fit in one batch and under the cost cap, and returns how many. */
async function submit(turn: BatchTurn, fresh: Row[]): Promise<number> {
  const { services, job, endpoint } = turn;
  const [fitting] = splitIntoBatches(endpoint, fresh);
  if (!fitting) return 0;
  const { rows, hold } = await affordable(turn, fitting);
  if (rows.length === 0) return 0;
  const submitted = rows.map(({ execution }) => ({ id: execution.execution_id, attempts: execution.attempts }));
  const rowsKey = await services.bucket.putDocument("batch-rows", submitted);
  try {
    job.open.push({ provider_id: await submitBatch(endpoint, rows), rows_key: rowsKey, hold });
  } catch (error) {
    if (hold) await settleCost(services, hold, isUnanswered(error) ? hold.usd : 0);
    throw error;
  }
  return rows.length;
}

/** Moves the job on through its work by at most one batch. True when it got further. */
export async function submitNext(turn: BatchTurn, work: number[]): Promise<boolean> {
  const rows = await loadWhatFits(turn, work.slice(turn.job.next, turn.job.next + ROWS_PER_BATCH));
  const ids = rows.map(({ execution }) => execution.execution_id);
  const isStored = await pMap(rows, (row) => hasStoredReply(turn, row), CONCURRENCY);
  const storedIds = ids.filter((_, index) => isStored[index]);
  await handToWorkers(turn, storedIds);

  const fresh = rows.filter((_, index) => !isStored[index]);
  const firstLeftOut = fresh[await submit(turn, fresh)];
  const taken = firstLeftOut ? rows.indexOf(firstLeftOut) : rows.length;
  turn.job.next += taken;
  return taken > 0;
}

/** True once the batch has ended and its attempts are stored. A stopped run keeps only the replies, for a resume. */
export async function collect(turn: BatchTurn, batch: OpenBatch): Promise<boolean> {
  const { services, endpoint, isStopped } = turn;
  const state = await pollBatch(endpoint, batch.provider_id);
  if (!state.ended) return false;
  const submitted = await services.bucket.getDocument(batch.rows_key, SubmittedRows);
  const storeAndPrice = async ({ id, attempts }: (typeof submitted)[number]): Promise<number> => {
    const row = await loadRow(turn, id, attempts);
    const attempt = attemptOf(row.execution, row.call, state.exchangeFor(row.id, row.request), "batched");
    const { reply } = attempt.exchange;
    if (reply || !isStopped) await keepAttempt(services, attempt);
    return reply ? costAgainstCap(attempt, worstBatchedCost(row)) : 0;
  };
  const spent = sum(await pMap(submitted, storeAndPrice, CONCURRENCY));
  if (batch.hold) await settleCost(services, batch.hold, spent);
  await handToWorkers(turn, isStopped ? [] : submitted.map(({ id }) => id));
  return true;
}
