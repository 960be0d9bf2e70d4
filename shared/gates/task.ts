import type { Services } from "../services.ts";
import { settleGate } from "../store/gates.ts";
import { cancelRunsOf } from "./cancel.ts";
import { decide } from "./decide.ts";
import { type Gate, hasEnded } from "./gate.ts";
import { launchPending, runsOfGate } from "./runs.ts";

/** Null when there is nothing to do until another run finishes. */
async function nextState(services: Services, gate: Gate): Promise<Gate | null> {
  if (hasEnded(gate)) return null;
  const launched = await launchPending(services, gate);
  if (launched) return launched;
  // A round may have been launching at the moment of the cancel.
  if (gate.cancelled) await cancelRunsOf(services, gate, gate.caller);
  const runs = await runsOfGate(services, gate);
  return runs.every(({ state }) => state === "finished") ? decide(services, gate, runs) : null;
}

async function announce(services: Services, gate: Gate): Promise<void> {
  if (hasEnded(gate) && gate.on_decided) await services.queue.send(gate.on_decided);
}

/** Queued whenever one of the gate's runs finishes. Any number may run at once, or stop at any point. */
export async function advanceGate(services: Services, id: string): Promise<void> {
  await announce(services, await settleGate(services, id, (gate) => nextState(services, gate)));
}

/** For a task that was dead-lettered, so that nobody waits for a decision that will not come. */
export async function abandonGate(services: Services, id: string): Promise<void> {
  const fault = "The gate could not decide; see the worker's log";
  const gate = await settleGate(services, id, async (each) => (hasEnded(each) ? null : { ...each, fault }));
  if (gate.fault) await cancelRunsOf(services, gate, gate.caller);
  await announce(services, gate);
}
