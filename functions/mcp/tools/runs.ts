import { z } from "zod";
import { requireEntry } from "../../../shared/datasets/names.ts";
import { cancelRunAndGate } from "../../../shared/gates/cancel.ts";
import { resumeRun } from "../../../shared/runs/control.ts";
import { MaxCost } from "../../../shared/runs/launch-request.ts";
import { getRemainingWork } from "../../../shared/runs/remaining-work.ts";
import { type Run, RunView, viewOfRun } from "../../../shared/runs/run.ts";
import { getCatalog } from "../../../shared/store/catalog.ts";
import { getRun, listRuns } from "../../../shared/store/runs.ts";
import { readTool, writeTool } from "../tool.ts";
import { DatasetName, Id, limit } from "./arguments.ts";

function describeRun({ id, dataset, total, provider, model }: Run): string {
  return `run ${id} (${dataset}, ${total} executions on ${provider}/${model})`;
}

export const listEvalRuns = readTool({
  name: "list_eval_runs",
  title: "List the runs",
  description: "Runs, newest first. Other tools take a run with id 7 as run:7.",
  role: "viewer",
  input: {
    dataset: DatasetName.optional(),
    before: Id.optional().describe("For older runs: the last reply's next_before."),
    limit: limit(20, 100),
  },
  output: z.object({ next_before: z.int().nullable(), runs: z.array(RunView) }),
  async read({ dataset, before, limit }, { services }) {
    const index = dataset ? { dataset: requireEntry(await getCatalog(services), dataset).name } : "all";
    const runs = (await listRuns(services, index, { before, limit })).map(viewOfRun);
    return { next_before: runs[limit - 1]?.id ?? null, runs };
  },
});

export const cancelEvalRun = writeTool({
  name: "cancel_eval_run",
  title: "Cancel a run",
  description:
    "Stops a run's remaining calls, once confirmed_by_user is true. Results so far stay, and the rest count as " +
    "failed until resume_eval_run runs them.",
  role: "operator",
  hints: { destructiveHint: true, idempotentHint: true, openWorldHint: false },
  input: { run_id: Id },
  output: z.object({ cancelled: z.boolean(), message: z.string(), run: RunView }),
  async propose({ run_id }, { services, caller }) {
    const run = await getRun(services, run_id);
    const preview = { cancelled: false, run: viewOfRun(run) };
    const { undecided_gate_id: gateId } = await getRemainingWork(services, run);
    if (!gateId && (run.state === "finished" || run.halt))
      return { preview: { ...preview, message: "It has already stopped." } };
    return {
      preview,
      question: `Cancel ${describeRun(run)}${gateId ? ", with its gate and the gate's other runs" : ""}?`,
      async commit() {
        const stopped = await cancelRunAndGate(services, run_id, caller.id);
        return { cancelled: gateId !== null || stopped.halt?.reason === "cancelled", run: viewOfRun(stopped) };
      },
    };
  },
});

export const resumeEvalRun = writeTool({
  name: "resume_eval_run",
  title: "Resume a run",
  description:
    "Runs what was cancelled or failed on infrastructure (rate limit, quota, network), once confirmed_by_user is " +
    "true. Those calls are billed. Scored executions and the model's own failures stay as they are.",
  role: "operator",
  hints: { destructiveHint: false, idempotentHint: false, openWorldHint: true },
  input: { run_id: Id, max_cost_usd: MaxCost.optional().describe("A new cost cap, counted from now.") },
  output: z.object({ resumed: z.int().describe("The executions that were queued again."), run: RunView }),
  async propose({ run_id, max_cost_usd }, { services, caller }) {
    const run = await getRun(services, run_id);
    const cap = max_cost_usd === undefined ? "" : ` It may spend $${max_cost_usd} more.`;
    return {
      preview: { resumed: 0, run: viewOfRun(run) },
      question: `Resume ${describeRun(run)}, and pay for the calls that it still lacks?${cap}`,
      async commit() {
        const outcome = await resumeRun(services, run_id, { caller: caller.id, maxCostUsd: max_cost_usd });
        return { resumed: outcome.resumed, run: viewOfRun(outcome.run) };
      },
    };
  },
});
