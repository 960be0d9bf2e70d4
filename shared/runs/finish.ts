import { memoize } from "../collections.ts";
import { groupCommit } from "../concurrency.ts";
import { type Failure, haltsRun, isTransient } from "../scoring/failure.ts";
import { isTerminal } from "../scoring/result.ts";
import type { Services } from "../services.ts";
import { markInactive } from "../store/active-runs.ts";
import { indexReplies, type ReplyPointer } from "../store/attempts.ts";
import { touchDatasetVersion } from "../store/dataset-versions.ts";
import { eachExecution } from "../store/executions.ts";
import { addProgress, getRun, markHalted, updateRun } from "../store/runs.ts";
import { isTraceExportOn } from "../traces/collector.ts";
import { afterHalt, StampedResult } from "./execution.ts";
import type { Run } from "./run.ts";

/** So many executions in a row that ran out of retries mean that the provider is down, not that a case is odd. */
const GIVE_UPS_BEFORE_HALT = 5;

export function costCapFailure({ cost_cap }: Run): Failure {
  const message = `The next call could pass the cost cap of $${cost_cap?.max_usd}; resume with a new --max-cost to go on`;
  return { reason: "cost_cap", message };
}

/** Stops the run's remaining calls. Those in flight are paid for, so they end and are kept. */
export async function haltRun(services: Services, runId: number, halt: Failure): Promise<void> {
  const run = await markHalted(services, runId, halt);
  if (!run) return;
  await services.queue.sendAll([
    { job: { kind: "pace", budget: run.route.budget, event: { type: "leave", run_id: runId } } },
    { job: { kind: "finish", id: String(runId) } },
  ]);
}

/** Stores the run's summary if every execution has ended, and says whether the run is finished. */
export async function finishRun(services: Services, run: Run): Promise<boolean> {
  if (run.state === "launching" && !run.halt) return false;
  const results: StampedResult[] = [];
  const replies: ReplyPointer[] = [];
  for await (const stored of eachExecution(services, run)) {
    const execution = afterHalt(stored, run);
    if (!isTerminal(execution)) return false;
    results.push(StampedResult.parse(execution));
    replies.push(...execution.replies.map((reply) => ({ ...reply, execution_id: execution.execution_id })));
  }
  const [key] = await Promise.all([services.bucket.putDocument("summaries", results), indexReplies(services, replies)]);
  const finished = await updateRun(
    services,
    run.id,
    {
      state: "finished",
      finished_at: run.finished_at ?? new Date().toISOString(),
      summary_key: key,
    },
    { epoch: run.epoch, progress: run.progress },
  );
  if (finished) await announceFinish(services, finished);
  return finished !== null;
}

export async function announceFinish(services: Services, run: Run): Promise<void> {
  await touchDatasetVersion(services, run);
  if (run.on_finish) await services.queue.send(run.on_finish);
  if (isTraceExportOn(await services.environment())) await services.queue.send({ kind: "trace", id: String(run.id) });
  await markInactive(services, run);
}

/** For a halted run with no call in flight. Otherwise the last of those calls finishes it. */
export async function finishHaltedRun(services: Services, runId: number): Promise<void> {
  const run = await getRun(services, runId);
  if (run.halt && run.state !== "finished") await finishRun(services, run);
}

const progressReports = memoize((services: Services) =>
  groupCommit(async (runId: number, endings: (Failure | null)[]) => {
    const giveUps = endings.filter((failure) => failure !== null && isTransient(failure));
    const run = await addProgress(services, runId, endings.length, giveUps.length);
    // A call that began just before a halt may even end after the run did; the summary is then made again.
    if (run.progress >= run.total || run.halt) {
      await finishRun(services, run);
    } else if (giveUps[0] && run.give_ups >= GIVE_UPS_BEFORE_HALT) {
      const message = `${run.give_ups} executions in a row ran out of retries: ${giveUps[0].message}`;
      await haltRun(services, runId, { reason: giveUps[0].reason, message });
    }
  }),
);

/** Called once for each execution, by the worker whose write ended it. */
export async function reportEnding(services: Services, runId: number, failure: Failure | null): Promise<void> {
  if (failure && haltsRun(failure)) await haltRun(services, runId, failure);
  await progressReports(services)(runId, [failure]);
}
