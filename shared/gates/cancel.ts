import { cancelRun } from "../runs/control.ts";
import { getGateId, type Run } from "../runs/run.ts";
import type { Services } from "../services.ts";
import { settleGate } from "../store/gates.ts";
import { getRun } from "../store/runs.ts";
import { type Gate, hasEnded } from "./gate.ts";
import { runsOfGate } from "./runs.ts";

export async function cancelRunsOf(services: Services, gate: Gate, caller: string): Promise<void> {
  await Promise.all((await runsOfGate(services, gate)).map(({ id }) => cancelRun(services, id, caller)));
}

/** Stops its runs and launches no more. The gate then decides on the evidence that it has. */
export async function cancelGate(services: Services, id: string, caller: string): Promise<void> {
  const gate = await settleGate(services, id, async (each) =>
    each.cancelled || hasEnded(each) ? null : { ...each, cancelled: true },
  );
  if (!hasEnded(gate)) await cancelRunsOf(services, gate, caller);
}

/** A run's undecided gate is cancelled with it, since the gate's other runs and confirmations would go on spending. */
export async function cancelRunAndGate(services: Services, id: number, caller: string): Promise<Run> {
  const gateId = getGateId(await getRun(services, id));
  if (gateId) await cancelGate(services, gateId, caller);
  return cancelRun(services, id, caller);
}
