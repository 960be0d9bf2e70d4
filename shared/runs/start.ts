import { isModelFailure } from "../scoring/failure.ts";
import { isTerminal } from "../scoring/result.ts";
import type { Services } from "../services.ts";
import { eachExecution, replaceExecution } from "../store/executions.ts";
import { getRun, updateRun } from "../store/runs.ts";
import { enqueueFirstCalls, enqueueNextCalls } from "./enqueue.ts";
import { type Execution, isLeased } from "./execution.ts";
import type { Run } from "./run.ts";

/** What never ran, and what failed for a reason other than the model's. */
export function isResumable(execution: Execution): boolean {
  return !isTerminal(execution) || (execution.failure !== null && !isModelFailure(execution.failure));
}

/** A second delivery may get here while the run is already going, so what has happened since the resume is left alone. */
async function reopen(services: Services, run: Run): Promise<{ ids: number[]; toJudge: Execution[] }> {
  const ids: number[] = [];
  const toJudge: Execution[] = [];
  for await (const execution of eachExecution(services, run)) {
    const hasEndedSince = execution.completed_at !== null && Date.parse(execution.completed_at) > run.started_at;
    if (hasEndedSince || !isResumable(execution)) continue;
    const isJudgeNext = execution.role === "judge";
    const held_until = isJudgeNext ? Date.now() : 0;
    const reopened: Execution = {
      ...execution,
      status: "pending",
      failure: null,
      unattributed_failure: undefined,
      retry: null,
      completed_at: null,
      held_until,
    };
    if (execution.leases > 0 && !isLeased(execution, Date.now())) await replaceExecution(services, execution, reopened);
    if (isJudgeNext) toJudge.push(reopened);
    else ids.push(execution.execution_id);
  }
  return { ids, toJudge };
}

/** Takes a launched or resumed run to running. It is queued work, since a large run could outlast a request. */
export async function startRun(services: Services, runId: number): Promise<void> {
  const launched = await getRun(services, runId);
  if (launched.state !== "launching" || launched.halt) return;
  const { epoch, total, first_execution_id: first } = launched;
  const { ids, toJudge } =
    epoch > 0
      ? await reopen(services, launched)
      : { ids: Array.from({ length: total }, (_, n) => first + n), toJudge: [] };

  const running = { state: "running", started_at: Date.now(), progress: total - ids.length - toJudge.length } as const;
  const run = await updateRun(services, runId, running, { state: "launching", epoch });
  if (!run) return;
  await enqueueFirstCalls(services, run, ids);
  await enqueueNextCalls(services, run, toJudge);
}
