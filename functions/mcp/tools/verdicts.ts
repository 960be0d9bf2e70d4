import { z } from "zod";
import { cancelGate } from "../../../shared/gates/cancel.ts";
import { GateView, getGateView } from "../../../shared/gates/view.ts";
import { compareReferences, VerdictRequest } from "../../../shared/history/compare-references.ts";
import { Verdict } from "../../../shared/verdicts/verdict.ts";
import { readTool, writeTool } from "../tool.ts";
import { RunLabel } from "./selection.ts";

const Side = RunLabel.describe("run:7 or 7 (a run id), v12, v12a (its first replicate), an experiment, or baseline.");
const GateId = z.string("give run_eval's gate_id").min(1).max(100).describe("From run_eval with gate=true.");

export const getEvalVerdict = readTool({
  name: "get_eval_verdict",
  title: "Compare two runs",
  description:
    "Whether the candidate is better or worse than the baseline, over the cases that both scored: the overall " +
    "difference with its interval, cost and latency, what changed in the config, and then each case, regressions " +
    "first. Wait until the run is complete. No model is called.",
  role: "viewer",
  input: {
    ...VerdictRequest.shape,
    candidate: Side,
    baseline: Side.optional().describe("In the same forms. By default, the committed baseline."),
  },
  output: Verdict,
  read: ({ baseline = "baseline", ...request }, { services }) => compareReferences(services, { ...request, baseline }),
});

export const getEvalGate = readTool({
  name: "get_eval_gate",
  title: "Follow a gate",
  description:
    "A gate's state and runs. Poll it until the state is decided or failed. Then report.gate.exit_code is 0 for " +
    "passed, 1 for a regression and 3 for missing evidence, with the reasons and the verdict.",
  role: "viewer",
  input: { gate_id: GateId },
  output: GateView,
  read: ({ gate_id }, { services }) => getGateView(services, gate_id),
});

export const cancelEvalGate = writeTool({
  name: "cancel_eval_gate",
  title: "Cancel a gate",
  description: "Stops a gate's runs, and launches no further replicates for it, once confirmed_by_user is true.",
  role: "operator",
  hints: { destructiveHint: true, idempotentHint: true, openWorldHint: false },
  input: { gate_id: GateId },
  output: GateView.pick({ state: true, runs: true, confirmation_runs: true }).extend({ cancelled: z.boolean() }),
  async propose({ gate_id }, { services, caller }) {
    const { state, runs, confirmation_runs } = await getGateView(services, gate_id);
    const preview = { cancelled: false, state, runs, confirmation_runs };
    if (state === "decided" || state === "failed") return { preview };
    return {
      preview,
      question: `Cancel the gate on ${runs.map(({ dataset }) => dataset).join(", ")}?`,
      async commit() {
        await cancelGate(services, gate_id, caller.id);
        return { cancelled: true };
      },
    };
  },
});
