import { countdownSeconds } from "../pacing/countdown.ts";
import { isTerminal } from "../scoring/result.ts";
import type { Services } from "../services.ts";
import { getBudget, type Lane } from "../store/budgets.ts";
import { eachExecution } from "../store/executions.ts";
import { updateRun } from "../store/runs.ts";
import { budgetOf, contextOf } from "./context.ts";
import { pace } from "./dispatcher.ts";
import { enqueueFirstCalls, enqueueNextCalls } from "./enqueue.ts";
import type { Execution } from "./execution.ts";
import { finishRun } from "./finish.ts";
import { MAX_ASKED_PER_LANE } from "./lanes.ts";
import type { Run } from "./run.ts";

/** How late a message may be before it is sent again. A duplicate is harmless. */
const MESSAGE_GRACE_MS = 15_000;

/** A run's executions that have yet to end. */
interface Survey {
  unstarted: number[];
  /** Leased, or waiting for a retry or for their judge. */
  started: Execution[];
  /** When an execution last ended, or else when the run began. */
  movedAt: number;
}

async function survey(services: Services, run: Run): Promise<Survey> {
  const found: Survey = { unstarted: [], started: [], movedAt: run.started_at };
  for await (const execution of eachExecution(services, run)) {
    const { status, held_until, completed_at } = execution;
    if (completed_at) found.movedAt = Math.max(found.movedAt, Date.parse(completed_at));
    if (status === "pending" && held_until === 0) found.unstarted.push(execution.execution_id);
    else if (!isTerminal(execution)) found.started.push(execution);
  }
  return found;
}

/** Grants expire, and a dead dispatcher's lock lapses, only when someone looks. Returns the run's lanes. */
async function wakeBudgets(services: Services, run: Run): Promise<Lane[]> {
  if (run.pacing.mode === "throttle") return [];
  // A run that cannot be loaded still goes to the workers, which record why.
  const judge = (await contextOf(services, run).catch(() => null))?.steps.judge;
  const names = new Set([run.route.budget, ...(judge ? [budgetOf(services, judge.endpoint).budget] : [])]);
  const lanes: Lane[] = [];
  for (const name of names) {
    await pace(services, name, []);
    lanes.push(...(await getBudget(services, name)).lanes);
  }
  return lanes.filter(({ run_id }) => run_id === run.id);
}

function strandedAmong(started: Execution[], lanes: Lane[]): Execution[] {
  const now = Date.now();
  const lapsed = started.filter(({ status, held_until }) => status === "running" && held_until < now);
  // While calls queue at a budget, a late one may only be waiting its turn, and asking again would multiply messages.
  if (lanes.some(({ asked }) => asked.length > 0)) return lapsed;
  const late = started.filter(({ status, held_until }) => status === "pending" && held_until + MESSAGE_GRACE_MS < now);
  return [...lapsed, ...late.slice(0, MAX_ASKED_PER_LANE)];
}

/** A countdown is lost when nothing has happened for longer than its step. */
async function restartLostCountdown(services: Services, run: Run, seconds: number, found: Survey): Promise<void> {
  const nextDueAt = found.movedAt + countdownSeconds(1, seconds) * 1000;
  if (found.started.length > 0 || nextDueAt + MESSAGE_GRACE_MS > Date.now()) return;
  const restarted = await updateRun(services, run.id, { started_at: Date.now() }, { started_at: run.started_at });
  if (restarted) await enqueueFirstCalls(services, restarted, found.unstarted);
}

/** Sets going again whatever nothing will pick up in a running run. Returns how many executions were stranded. */
export async function recoverRun(services: Services, run: Run): Promise<number> {
  const found = await survey(services, run);
  if (found.unstarted.length + found.started.length === 0) {
    await finishRun(services, run);
    return 0;
  }
  const lanes = await wakeBudgets(services, run);
  const stranded = strandedAmong(found.started, lanes);
  await enqueueNextCalls(services, run, stranded);
  if (run.pacing.mode === "throttle") await restartLostCountdown(services, run, run.pacing.seconds, found);
  else if (!lanes.some(({ work }) => work)) await enqueueFirstCalls(services, run, found.unstarted);
  return stranded.length;
}
