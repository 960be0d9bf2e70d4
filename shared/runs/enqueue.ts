import pMap from "p-map";
import { countdownSeconds } from "../pacing/countdown.ts";
import type { Services } from "../services.ts";
import { batchJobId, createBatchJob } from "../store/batches.ts";
import { budgetOf, demandOf, prepareNextCall } from "./context.ts";
import { pace } from "./dispatcher.ts";
import type { Execution } from "./execution.ts";
import type { Run } from "./run.ts";

/** Sets going executions whose target has yet to be called, by the run's kind of pacing. */
export async function enqueueFirstCalls(services: Services, run: Run, ids: number[]): Promise<void> {
  const { pacing, route } = run;
  if (ids.length === 0) return;
  if (pacing.mode === "throttle") {
    const jobs = ids.map((id, index) => ({
      job: { kind: "execute", run_id: run.id, execution_id: id } as const,
      due_at: run.started_at + countdownSeconds(index, pacing.seconds) * 1000,
    }));
    return services.queue.sendAll(jobs);
  }
  const workKey = await services.bucket.putDocument("work", ids);
  if (pacing.mode === "batch") {
    await createBatchJob(services, run, workKey);
    return services.queue.send({ kind: "batch", id: batchJobId(run) });
  }
  await pace(services, route.budget, [{ type: "join", run_id: run.id, rules: route.rules, work_key: workKey }]);
}

/** Sets one execution's next call going, a retry or its judge's, once it is no longer held. The wait is in SQS. */
export async function enqueueNextCall(services: Services, run: Run, execution: Execution): Promise<void> {
  const { execution_id, held_until } = execution;
  // A call that cannot be prepared needs no budget either: its worker will meet the same fault, and record it.
  const needsBudget = run.pacing.mode !== "throttle" && !execution.unattributed_failure;
  const call = needsBudget && (await prepareNextCall(services, run, execution).catch(() => null));
  if (!call) return services.queue.send({ kind: "execute", run_id: run.id, execution_id }, held_until);
  const { budget, rules } = budgetOf(services, call.step.endpoint);
  const event = { type: "ask", run_id: run.id, rules, demand: demandOf(execution_id, call) } as const;
  if (held_until <= Date.now()) return pace(services, budget, [event]);
  await services.queue.send({ kind: "pace", budget, event }, held_until);
}

export async function enqueueNextCalls(services: Services, run: Run, executions: Execution[]): Promise<void> {
  await pMap(executions, (execution) => enqueueNextCall(services, run, execution), { concurrency: 32 });
}
