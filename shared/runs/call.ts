import { setTimeout as sleep } from "node:timers/promises";
import { sha256 } from "../hash.ts";
import { costOf, worstCaseCost } from "../models/cost.ts";
import type { Exchange } from "../models/exchange.ts";
import { send } from "../providers/send.ts";
import { REDACTED } from "../secrets/detect.ts";
import type { Services } from "../services.ts";
import { findReply, saveAttempt } from "../store/attempts.ts";
import { type CostHold, holdCost, settleCost, writeOffHolds } from "../store/cost-ledger.ts";
import type { NextCall } from "./context.ts";
import { type Attempt, BILLED_SHARE, type Execution, lostLeasesOf } from "./execution.ts";
import type { Run } from "./run.ts";

/** Hashes and logs take far more tokens than prose, so a cap assumes a token for every two bytes. */
const WORST_BYTES_PER_TOKEN = 2;
const SAVE_TRIES = 4;

/** Replicates differ in this hash, so that reuse can never pass one reply off as several. */
export function requestHashOf({ replicate }: Execution, { request, step, reuseScope = "" }: NextCall): string {
  // Two addresses can redact alike, and budgetKey is a hash of the whole address.
  const address = request.url.includes(REDACTED) ? step.endpoint.budgetKey : request.url;
  return sha256(`${replicate}\n${reuseScope}\n${address}\n${request.body}`);
}

export function attemptOf(
  execution: Execution,
  call: NextCall,
  exchange: Exchange,
  delivery: Attempt["delivery"],
): Attempt {
  return {
    execution_id: execution.execution_id,
    attempt: execution.attempts + 1,
    role: execution.role,
    exchange,
    sections: call.sections,
    request_hash: requestHashOf(execution, call),
    price: call.step.endpoint.price,
    delivery,
  };
}

/** The most that the call can cost at list price. */
export function worstCostOf({ request, maxOutputTokens, step }: NextCall): number | null {
  return worstCaseCost(Buffer.byteLength(request.body) / WORST_BYTES_PER_TOKEN, maxOutputTokens, step.endpoint.price);
}

function holdName({ execution_id }: Execution, lease: number): string {
  return `${execution_id}_${lease}`;
}

function costHoldOf({ cost_cap: cap }: Run, execution: Execution, call: NextCall): CostHold | null {
  const usd = cap && worstCostOf(call);
  return cap && usd ? { cap, usd, name: holdName(execution, execution.leases) } : null;
}

/** What dead workers set aside for the execution may have been billed, and no other call should wait for it. */
export async function writeOffLostCalls(services: Services, { cost_cap }: Run, execution: Execution): Promise<void> {
  const length = lostLeasesOf(execution);
  const names = Array.from({ length }, (_, index) => holdName(execution, execution.leases - 1 - index));
  if (cost_cap && length > 0) await writeOffHolds(services, cost_cap, names);
}

/** An error reply is free. A call that got no reply at all may have been billed, so it keeps its worst case. */
export function costAgainstCap({ exchange, price, delivery }: Attempt, worstUsd: number): number {
  if (!exchange.reply) return exchange.response ? 0 : worstUsd;
  const listCost = costOf(exchange.reply.usage, price);
  return listCost === null ? worstUsd : listCost * BILLED_SHARE[delivery];
}

/** Makes the call, or finds it already made. `busy` and `spent` mean that the cost cap did not allow it. */
export async function makeCall(
  services: Services,
  run: Run,
  execution: Execution,
  call: NextCall,
): Promise<Attempt | "busy" | "spent"> {
  const earlier = run.reuse ? await findReply(services, requestHashOf(execution, call)) : null;
  if (earlier) {
    // How long a batch took says nothing of the model's latency.
    const duration_ms = earlier.delivery === "batched" ? 0 : earlier.exchange.duration_ms;
    return attemptOf(execution, call, { ...earlier.exchange, duration_ms }, "reused");
  }

  const { endpoint } = call.step;
  const hold = costHoldOf(run, execution, call);
  const room = hold ? await holdCost(services, hold, Date.now() + endpoint.timeoutMs) : "held";
  if (room !== "held") return room;
  const attempt = attemptOf(execution, call, await send(endpoint, call.request), "live");
  if (hold) {
    // Failing here would lose a reply that is paid for; an unsettled hold only errs high.
    await settleCost(services, hold, costAgainstCap(attempt, hold.usd)).catch((error) =>
      services.log.error("Could not settle a call's cost", error),
    );
  }
  return attempt;
}

/** The reply exists only in this process until it is stored, so this tries harder than the SDK alone. */
export async function keepAttempt(services: Services, attempt: Attempt): Promise<Attempt> {
  for (let tries = 1; ; tries++) {
    try {
      return await saveAttempt(services, attempt);
    } catch (error) {
      if (tries === SAVE_TRIES) throw error;
      await sleep(100 * 2 ** tries);
    }
  }
}
