import { setTimeout as sleep } from "node:timers/promises";
import type { GateView } from "../shared/gates/view.ts";
import { sum } from "../shared/numbers.ts";
import { read } from "./client.ts";
import type { Connection } from "./connection.ts";
import { notify } from "./output.ts";
import { buildFollowOptions, followRuns } from "./progress.ts";

const DECISION_POLL_MS = 100;

export async function followGate(connection: Connection, launched: GateView): Promise<GateView> {
  let gate = launched;
  while (!gate.report && !gate.fault) {
    const going = [...gate.runs, ...gate.confirmation_runs].filter(({ state }) => state !== "finished");
    const further = sum(going.filter(({ purpose }) => purpose === "confirmation").map(({ total }) => total));
    if (further > 0) notify(`Confirming the cases that got worse: ${further} more to run`);
    await (going.length > 0 ? followRuns(connection, going) : sleep(DECISION_POLL_MS));
    gate = await read(
      connection.api.gates[":id"].$get({ param: { id: gate.id } }, buildFollowOptions({ gateId: gate.id })),
    );
  }
  return gate;
}
