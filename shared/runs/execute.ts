import { BadInputError } from "../errors.ts";
import { retryDelayMs } from "../pacing/retry.ts";
import type { ExecuteJob } from "../queue/jobs.ts";
import { type Failure, haltsRun } from "../scoring/failure.ts";
import { isTerminal } from "../scoring/result.ts";
import type { Services } from "../services.ts";
import { findAttempt } from "../store/attempts.ts";
import { getExecution, leaseExecution, renewLease, replaceExecution } from "../store/executions.ts";
import { updateRun } from "../store/runs.ts";
import { advance, failed } from "./advance.ts";
import { keepAttempt, makeCall, writeOffLostCalls } from "./call.ts";
import { type NextCall, prepareNextCall } from "./context.ts";
import { enqueueNextCall } from "./enqueue.ts";
import { type Attempt, type Execution, isLeased, lostLeasesOf } from "./execution.ts";
import { costCapFailure, haltRun, reportEnding } from "./finish.ts";
import { settleGrant } from "./grant.ts";
import { leaseEnd, whileRenewing } from "./lease.ts";
import { readRun } from "./read-run.ts";
import type { Run } from "./run.ts";
import { findAddressChange, findProviderChange } from "./target-identity.ts";
import { claimThrottleSlot } from "./throttle.ts";
import { resolveUnansweredCall } from "./unanswered.ts";

/** Each lost lease may be a paid call, so a fault that repeats must not repeat for ever. */
const MAX_LOST_LEASES = 5;
/** One failed call is routine. */
const RETRY_WARNING_THRESHOLD = 2;

/** One worker's go at one execution. */
interface Turn {
  services: Services;
  job: ExecuteJob;
  run: Run;
  execution: Execution;
}

/** Writes the execution's new state if it is still ours to write, and sets going whatever follows. */
async function commit({ services, run, execution }: Turn, after: Execution, settled?: Promise<void>): Promise<void> {
  if (!(await replaceExecution(services, execution, after))) return;
  if (isTerminal(after)) return reportEnding(services, run.id, after.failure);
  // The last call's settlement must not end the next call's grant.
  await settled;
  await enqueueNextCall(services, run, after);
}

async function endWithoutCall(turn: Turn, after: Execution): Promise<void> {
  await settleGrant(turn.services, turn.job);
  await commit(turn, after);
}

async function record(turn: Turn, call: NextCall, attempt: Attempt, settled?: Promise<void>): Promise<void> {
  const { services, execution } = turn;
  const after = advance(execution, attempt, call, services.settings.RETRY_DEADLINE_SECONDS);
  await commit(turn, after, settled);
  if (!after.unattributed_failure) await reportRetry(turn, after, attempt.exchange.failure);
}

async function reportRetry({ services, run }: Turn, after: Execution, failure: Failure | null): Promise<void> {
  if (failure && after.retry?.failures === RETRY_WARNING_THRESHOLD && !run.retrying) {
    await updateRun(services, run.id, { retrying: failure }, { state: "running" });
  }
}

function haltOf({ exchange: { failure } }: Attempt): Failure | null {
  return failure && haltsRun(failure) ? failure : null;
}

/** What a batch or a dead worker stored for the next call. An ordinary execution does not look. */
async function findStoredAttempt({ services, run, execution }: Turn): Promise<Attempt | null> {
  const mayBeStored = lostLeasesOf(execution) > 0 || run.epoch > 0 || run.pacing.mode === "batch";
  return mayBeStored ? findAttempt(services, execution.execution_id, execution.attempts + 1) : null;
}

async function takeStored(turn: Turn, call: NextCall, attempt: Attempt): Promise<void> {
  const { services, job, run, execution } = turn;
  await settleGrant(services, job);
  // People resume because they have mended what stopped the run, so an old refusal must not stop it again.
  const isBeforeResume = run.epoch > 0 && Date.parse(attempt.exchange.started_at) < run.started_at;
  if (!isBeforeResume || !haltOf(attempt)) return record(turn, call, attempt);
  await commit(turn, { ...execution, status: "pending", attempts: attempt.attempt, held_until: Date.now() });
}

async function callAndRecord(turn: Turn, call: NextCall): Promise<void> {
  const { services, job, run, execution } = turn;
  const slotAt = await claimThrottleSlot(services, run, execution);
  if (slotAt !== null) return endWithoutCall(turn, { ...execution, status: "pending", held_until: slotAt });
  const made = await makeCall(services, run, execution, call);
  if (made === "spent") return endWithoutCall(turn, failed(execution, costCapFailure(run)));
  if (made === "busy") {
    const held_until = Date.now() + retryDelayMs(execution.leases, null, Math.random);
    return endWithoutCall(turn, { ...execution, status: "pending", held_until });
  }
  // The budget hears next, so that another call starts while this one's evidence is stored. None may follow a halt.
  const halt = haltOf(made);
  if (halt) await haltRun(services, run.id, halt);
  const settled = settleGrant(services, job, made);
  try {
    await record(turn, call, await keepAttempt(services, made), settled);
  } finally {
    await settled;
  }
}

async function prepareOrFail({ services, run, execution }: Turn): Promise<NextCall | Failure> {
  const lost = lostLeasesOf(execution);
  if (lost >= MAX_LOST_LEASES) {
    const message = `${lost} workers in a row failed before they could store a result; see the worker's log`;
    return { reason: "internal", message };
  }
  try {
    const call = await prepareNextCall(services, run, execution);
    const change =
      findProviderChange(call.steps, run.route.providers_hash) ??
      (execution.role === "target" &&
        findAddressChange(call.dataset, await services.environment(), run.route.address_hash));
    return change ? { reason: "not_ready", message: change } : call;
  } catch (error) {
    if (error instanceof BadInputError) return { reason: "not_ready", message: error.message };
    throw error;
  }
}

async function takeTurn(turn: Turn): Promise<void> {
  await writeOffLostCalls(turn.services, turn.run, turn.execution);
  const call = await prepareOrFail(turn);
  if ("reason" in call) return endWithoutCall(turn, failed(turn.execution, call));
  const { target_call, unattributed_failure: failure } = turn.execution;
  if (target_call && failure) {
    const after = await resolveUnansweredCall(turn.services, turn.run, turn.execution, { call: target_call, failure });
    await endWithoutCall(turn, after);
    return reportRetry(turn, after, failure);
  }
  const stored = await findStoredAttempt(turn);
  await (stored ? takeStored(turn, call, stored) : callAndRecord(turn, call));
}

/** The lease's holder may be dead, and then only this job can take over, or give the grant back. */
async function standBy(services: Services, job: ExecuteJob, run: Run): Promise<void> {
  const execution = await getExecution(services, run, job.execution_id);
  await (execution.status === "running" ? services.queue.send(job, execution.held_until) : settleGrant(services, job));
}

async function leaseAndWork(services: Services, job: ExecuteJob): Promise<void> {
  const run = await readRun(services, job.run_id);
  if (run.halt || run.state !== "running") return settleGrant(services, job);
  const execution = await leaseExecution(services, run, job.execution_id, leaseEnd());
  if (!execution) return standBy(services, job, run);

  const renew = (until: number): Promise<void> => renewLease(services, execution, until);
  try {
    await whileRenewing(services, renew, () => takeTurn({ services, job, run, execution }));
  } catch (error) {
    await renew(0).catch((cause) => services.log.error("Could not give up a lease", cause));
    throw error;
  }
}

/** Makes one execution's next call. However often the job is delivered, one lease makes one call and one result. */
export async function execute(services: Services, job: ExecuteJob): Promise<void> {
  try {
    await leaseAndWork(services, job);
  } catch (error) {
    // SQS keeps a failed message out of sight for far longer than a budget should wait.
    await settleGrant(services, job);
    throw error;
  }
}

/** A job that the queue gave up on becomes a failure that people can see, and resume. */
export async function abandonExecution(services: Services, job: ExecuteJob): Promise<void> {
  const run = await readRun(services, job.run_id);
  const execution = await getExecution(services, run, job.execution_id);
  if (isTerminal(execution) || isLeased(execution, Date.now())) return;
  const message = "Its message failed on every delivery and was dead-lettered; see the worker's log, then resume";
  await endWithoutCall({ services, job, run, execution }, failed(execution, { reason: "internal", message }));
}
