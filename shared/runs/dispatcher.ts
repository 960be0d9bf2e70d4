import { memoize } from "../collections.ts";
import { groupCommit } from "../concurrency.ts";
import { admit, type Demand, freeSlots } from "../pacing/budget.ts";
import type { PacingEvent, ScheduledJob } from "../queue/jobs.ts";
import type { Services } from "../services.ts";
import { type BudgetLock, type Lane, postAndLock, saveAndUnlock, unlock } from "../store/budgets.ts";
import { applyEvents, waitingCalls } from "./lanes.ts";

/** These keep a round well inside its lock, even on a small Lambda, and the inbox that fills meanwhile small. */
const GRANTS_PER_ROUND = 100;
const ROUND_MS = 2000;
const ROUNDS_PER_TURN = 10;
const OVERFLOW_WAIT_MS = 5000;
const TIMER_PRESUMED_LOST_MS = 5000;

const posters = memoize((services: Services) =>
  groupCommit((budget: string, events: PacingEvent[]) => takeTurn(services, budget, events)),
);

/**
 * Tells a budget what happened. There is no standing dispatcher: whoever posts and gets the lock becomes it,
 * and starts every waiting call that now fits.
 */
export function pace(services: Services, budget: string, events: PacingEvent[]): Promise<void> {
  return posters(services)(budget, events);
}

async function takeTurn(services: Services, budget: string, events: PacingEvent[]): Promise<void> {
  for (let round = 0; round < ROUNDS_PER_TURN; round++) {
    const lock = await postAndLock(services, budget, round === 0 ? events : []);
    if (!lock || !(await runRound(services, lock))) return;
  }
  // This worker has done its share, and hands the inbox on.
  await services.queue.send({ kind: "pace", budget, event: { type: "timer", at: 0 } });
}

/** True when more events are waiting. Messages go out before the save, so a crash repeats them and never drops them. */
async function runRound(services: Services, lock: BudgetLock): Promise<boolean> {
  try {
    const overflow = applyEvents(lock.budget, lock.events, Date.now()).map((event) =>
      postLater(lock, event, Date.now() + OVERFLOW_WAIT_MS),
    );
    const { grants, wakeAt } = await grantCalls(services, lock);
    await services.queue.sendAll([...grants, ...overflow, ...setTimer(lock, wakeAt)]);
    return await saveAndUnlock(services, lock);
  } catch (error) {
    await unlock(services, lock);
    throw error;
  }
}

function postLater({ name }: BudgetLock, event: PacingEvent, dueAt: number): ScheduledJob {
  return { job: { kind: "pace", budget: name, event }, due_at: dueAt };
}

/** Runs take turns call by call, so a small run never waits behind a large one. */
async function grantCalls(
  services: Services,
  { name, budget }: BudgetLock,
): Promise<{ grants: ScheduledJob[]; wakeAt: number | null }> {
  const { state, rules, lanes } = budget;
  const grants: ScheduledJob[] = [];
  if (!rules || freeSlots(state, rules, Date.now()) === 0) return { grants, wakeAt: null };

  const endAt = Date.now() + ROUND_MS;
  const callsOf = memoize((lane: Lane) => waitingCalls(services, budget, lane));
  const heads = new Map<Lane, IteratorResult<Demand>>();
  for (let lane = lanes[0]; lane; lane = lanes[0]) {
    const head = heads.get(lane) ?? (await callsOf(lane).next());
    if (head.done) {
      lanes.shift();
      continue;
    }
    const now = Date.now();
    const admission = admit(state, rules, head.value, now);
    // Stopping at the first refusal keeps small calls from starving a large one.
    if ("wait_until" in admission) return { grants, wakeAt: admission.wait_until };
    const job = { kind: "execute", run_id: lane.run_id, execution_id: head.value.id, budget: name } as const;
    grants.push({ job, due_at: admission.start_at });
    heads.set(lane, await callsOf(lane).next());
    lanes.push(...lanes.splice(0, 1));
    if (grants.length === GRANTS_PER_ROUND || now > endAt) return { grants, wakeAt: now };
  }
  return { grants, wakeAt: null };
}

/** One timer at a time, unless it is too late or seems lost. */
function setTimer(lock: BudgetLock, wakeAt: number | null): ScheduledJob[] {
  if (wakeAt === null) return [];
  const { timer_at: setFor } = lock.budget;
  if (setFor !== null && setFor <= wakeAt && setFor > Date.now() - TIMER_PRESUMED_LOST_MS) return [];
  lock.budget.timer_at = wakeAt;
  return [postLater(lock, { type: "timer", at: wakeAt }, wakeAt)];
}
