import { memoize } from "../collections.ts";
import { singleFlight } from "../concurrency.ts";
import { retryDelayMs } from "../pacing/retry.ts";
import { isGatewayError } from "../providers/protocols/errors.ts";
import { send } from "../providers/send.ts";
import type { Failure } from "../scoring/failure.ts";
import type { Services } from "../services.ts";
import { eachExecution } from "../store/executions.ts";
import { getRun } from "../store/runs.ts";
import { failed, scheduleRetry } from "./advance.ts";
import { attributeFailure, mayBeBlocked } from "./attribution.ts";
import { prepareNextCall } from "./context.ts";
import type { Execution, TargetCall } from "./execution.ts";
import type { Run } from "./run.ts";

/** Executions are called in order of id, so those this near were called at about the same time. */
const NEIGHBOUR_COUNT = 100;
/** The first retry can be blocked by the retry of the case that really hangs. */
const MAX_BLOCKED_RETRIES = 2;
const RECHECK_MS = { min: 200, max: 5000 };

type AgentState = "up" | "unresponsive" | "down";

const controlCalls = memoize((_services: Services) => singleFlight<number, AgentState>());

async function listNeighbours(services: Services, run: Run, executionId: number): Promise<Execution[]> {
  const range = { from: executionId - NEIGHBOUR_COUNT, to: executionId + NEIGHBOUR_COUNT };
  const executions = await Array.fromAsync(eachExecution(services, run, range));
  return executions.filter(({ execution_id }) => execution_id !== executionId);
}

/** The first answered execution, or else the last uncalled one, since cases that fail alike tend to be adjacent. */
async function findControlExecution(services: Services, run: Run): Promise<Execution | undefined> {
  let uncalled: Execution | undefined;
  for await (const execution of eachExecution(services, run)) {
    if (execution.replies.length > 0) return execution;
    if (execution.attempts === 0 && execution.status === "pending") uncalled = execution;
  }
  return uncalled;
}

/** Sends another case of the run, or of the run that it confirms, and discards the reply. */
async function sendControlCall(services: Services, run: Run): Promise<AgentState> {
  const source = run.parent_run_id === undefined ? run : await getRun(services, run.parent_run_id);
  const execution = await findControlExecution(services, source);
  if (!execution) return "down";
  const { step, request } = await prepareNextCall(services, source, { ...execution, role: "target" });
  const { response, failure } = await send(step.endpoint, request);
  if (response) return isGatewayError(response) ? "down" : "up";
  return failure?.reason === "timeout" && execution.replies.length > 0 ? "unresponsive" : "down";
}

function holdForRecheck(execution: Execution, call: TargetCall): Execution {
  const delayMs = Math.min(RECHECK_MS.max, RECHECK_MS.min + (Date.now() - call.ended_at) / 2);
  return { ...execution, status: "pending", held_until: Math.round(Date.now() + delayMs) };
}

/**
 * Takes on an execution whose `call` timed out or was disconnected. It ends as the agent's failure if the agent answers
 * other cases, is retried if the agent is down, and stays pending until one of the two is known.
 */
export async function resolveUnansweredCall(
  services: Services,
  run: Run,
  execution: Execution,
  { call, failure }: { call: TargetCall; failure: Failure },
): Promise<Execution> {
  const neighbours = await listNeighbours(services, run, execution.execution_id);
  const attribution = attributeFailure(execution, call, neighbours);
  if (attribution === "wait") return holdForRecheck(execution, call);
  const state =
    attribution === "control"
      ? await controlCalls(services)(run.id, () => sendControlCall(services, run))
      : attribution === "case"
        ? "up"
        : "down";
  const isBlocked = mayBeBlocked(execution, call, neighbours);
  const deadlineSeconds = services.settings.RETRY_DEADLINE_SECONDS;
  const attributed = { ...execution, unattributed_failure: undefined };
  if (state === "unresponsive" && call.outcome === "timeout" && !isBlocked) {
    // The server may still be working on this call, and a retry would block it again.
    const isOverdue = Date.now() > call.ended_at + deadlineSeconds * 1000;
    return isOverdue ? failed(attributed, failure) : holdForRecheck(execution, call);
  }
  if (state !== "up") return scheduleRetry(attributed, failure, deadlineSeconds);
  const { blocked_retries = 0 } = call;
  if (isBlocked && blocked_retries < MAX_BLOCKED_RETRIES) {
    // The jitter gives the retries an order, so that the first to hang is known.
    const held_until = Date.now() + retryDelayMs(1, null, Math.random);
    return {
      ...attributed,
      status: "pending",
      target_call: { ...call, blocked_retries: blocked_retries + 1 },
      held_until,
    };
  }
  const reason = call.outcome === "timeout" ? "hung" : "crashed";
  return failed(attributed, { reason, message: `The agent answers other cases, but not this one. ${failure.message}` });
}
