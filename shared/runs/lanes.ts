import { type Demand, isInFlight, type Settlement, settle } from "../pacing/budget.ts";
import type { PacingEvent } from "../queue/jobs.ts";
import type { Services } from "../services.ts";
import type { Budget, Lane } from "../store/budgets.ts";
import { getSlots } from "../store/runs.ts";
import { demandOf, prepareNextCall } from "./context.ts";
import { type Execution, unstartedExecution } from "./execution.ts";
import { readRun } from "./read-run.ts";
import { ExecutionIds, type Run } from "./run.ts";

type EventOf<Type> = Extract<PacingEvent, { type: Type }>;

/** Keeps the budget's item small; further calls wait in SQS. */
export const MAX_ASKED_PER_LANE = 200;

function eventsOf<Type extends PacingEvent["type"]>(events: PacingEvent[], type: Type): EventOf<Type>[] {
  return events.filter((event): event is EventOf<Type> => event.type === type);
}

/** A call that was sent must settle before its duplicate's refund. */
function settlingOrder(settlement: Settlement): number {
  return settlement.outcome === "unused" ? Number.MAX_SAFE_INTEGER : settlement.replied_at;
}

function laneOf(budget: Budget, runId: number): Lane {
  const known = budget.lanes.find((lane) => lane.run_id === runId);
  if (known) return known;
  const lane: Lane = { run_id: runId, asked: [], work: null };
  budget.lanes.unshift(lane);
  return lane;
}

function join(budget: Budget, { run_id, rules, work_key }: EventOf<"join">): void {
  budget.rules = rules;
  const lane = laneOf(budget, run_id);
  if (lane.work?.key !== work_key) lane.work = { key: work_key, next: 0 };
}

/** False when the lane has no room for it. */
function ask(budget: Budget, { run_id, rules, demand }: EventOf<"ask">, now: number): boolean {
  budget.rules = rules;
  const { asked } = laneOf(budget, run_id);
  if (asked.some(({ id }) => id === demand.id)) return true;
  // A grant that it still holds belongs to a worker that died.
  settle(budget.state, rules, { id: demand.id, outcome: "unused" }, now);
  if (asked.length >= MAX_ASKED_PER_LANE) return false;
  asked.push(demand);
  return true;
}

/** Returns the asks that did not fit. The inbox keeps no order, so whatever ends is applied before whatever begins. */
export function applyEvents(budget: Budget, events: PacingEvent[], now: number): PacingEvent[] {
  const settlements = eventsOf(events, "settle").map(({ settlement }) => settlement);
  for (const settlement of settlements.sort((a, b) => settlingOrder(a) - settlingOrder(b))) {
    if (budget.rules) settle(budget.state, budget.rules, settlement, now);
  }
  if (eventsOf(events, "timer").some(({ at }) => at === budget.timer_at)) budget.timer_at = null;
  const leaving = new Set(eventsOf(events, "leave").map(({ run_id }) => run_id));
  budget.lanes = budget.lanes.filter(({ run_id }) => !leaving.has(run_id));

  for (const event of eventsOf(events, "join")) join(budget, event);
  return eventsOf(events, "ask").filter((event) => !ask(budget, event, now));
}

async function sizeFirstCall(services: Services, run: Run, execution: Execution): Promise<Demand> {
  const id = execution.execution_id;
  try {
    return demandOf(id, await prepareNextCall(services, run, execution));
  } catch {
    // The worker will meet the same fault, and record it where people can see it.
    return { id, input_tokens: 0, max_output_tokens: 0 };
  }
}

async function* firstCalls(services: Services, budget: Budget, { run_id, work }: Lane): AsyncGenerator<Demand> {
  if (!work) return;
  const [ids, run] = await Promise.all([
    services.bucket.getDocument(work.key, ExecutionIds),
    readRun(services, run_id),
  ]);
  if (run.halt) return;
  const slots = await getSlots(services, run);
  for (; work.next < ids.length; work.next++) {
    const id = ids[work.next] as number;
    const slot = slots[id - run.first_execution_id];
    if (slot && !isInFlight(budget.state, id)) yield sizeFirstCall(services, run, unstartedExecution(run, id, slot));
  }
}

/** The lane's waiting calls, each with its size. A call leaves the lane when the one after it is asked for. */
export async function* waitingCalls(services: Services, budget: Budget, lane: Lane): AsyncGenerator<Demand> {
  for (let asked = lane.asked[0]; asked; asked = lane.asked[0]) {
    yield asked;
    lane.asked.shift();
  }
  try {
    yield* firstCalls(services, budget, lane);
  } catch (error) {
    // The other runs must not wait for this one. The sweep joins it again.
    services.log.error(`Could not read the work of run ${lane.run_id}`, error as Error);
  }
  lane.work = null;
}
