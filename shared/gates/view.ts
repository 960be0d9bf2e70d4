import { z } from "zod";
import { RunView, viewOfRun } from "../runs/run.ts";
import { getGate } from "../store/gates.ts";
import type { Store } from "../store/store.ts";
import { Gate } from "./gate.ts";
import { runsOfGate } from "./runs.ts";

export const GateView = Gate.pick({ id: true, report: true, fault: true }).extend({
  state: z.enum(["running", "confirming", "decided", "failed"]),
  runs: z.array(RunView),
  confirmation_runs: z.array(RunView),
});
export type GateView = z.infer<typeof GateView>;

function stateOf({ report, fault, launches }: Gate): GateView["state"] {
  if (report) return "decided";
  if (fault) return "failed";
  return launches.length > 1 ? "confirming" : "running";
}

export async function getGateView(store: Store, id: string): Promise<GateView> {
  const gate = await getGate(store, id);
  const runs = (await runsOfGate(store, gate)).map(viewOfRun);
  return {
    id,
    state: stateOf(gate),
    runs: runs.filter(({ purpose }) => purpose === "main"),
    confirmation_runs: runs.filter(({ purpose }) => purpose === "confirmation"),
    report: gate.report,
    fault: gate.fault,
  };
}
