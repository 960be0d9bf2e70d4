import { z } from "zod";
import { Prompt } from "../../../shared/config/agent.ts";
import { Overrides } from "../../../shared/config/overrides.ts";
import { BadInputError } from "../../../shared/errors.ts";
import { GatePlan, launchGated, planGated } from "../../../shared/gates/launch.ts";
import { launch } from "../../../shared/runs/launch.ts";
import { LaunchRequest } from "../../../shared/runs/launch-request.ts";
import { describePlan, planLaunch, type RunPlan } from "../../../shared/runs/plan.ts";
import { RunView, viewOfRun } from "../../../shared/runs/run.ts";
import { Tolerance } from "../../../shared/verdicts/verdict.ts";
import { writeTool } from "../tool.ts";
import { INITIATED_BY, LAUNCH_HINTS, launchOptions, launchQuestion, nextSteps } from "./plans.ts";

const PromptOverride = z.preprocess(
  (value) => (typeof value === "string" ? { system: value } : value),
  Prompt.partial(),
);

const Skipped = z.object({ dataset: z.string(), case_id: z.string(), reason: z.literal("no_fixture") });

function skippedOf({ dataset, cases }: RunPlan): z.infer<typeof Skipped>[] {
  return cases.flatMap(({ case_id, status }) => (status === "ready" ? [] : [{ dataset, case_id, reason: status }]));
}

export const runEval = writeTool({
  name: "run_eval",
  title: "Plan or launch a change",
  description:
    "Runs any datasets, with another prompt, provider or model if you give one. Overrides make a new, inactive " +
    "config version: the active one stays. With gate=true the server also compares the runs with the baseline, " +
    "runs further replicates to confirm regressions, and decides. Call it first with confirmed_by_user=false, " +
    "which writes nothing and returns the plans; once the person approves them, call it again with true.",
  role: "operator",
  hints: LAUNCH_HINTS,
  input: {
    ...LaunchRequest.omit({ agents: true, dataset_hashes: true, model_hashes: true, overrides: true }).shape,
    ...Overrides.omit({ prompts: true }).shape,
    prompt_overrides: z
      .record(z.string(), PromptOverride)
      .optional()
      .describe("By agent or dataset name. Fields left out keep their text; plain text is taken as `system`."),
    gate: z.boolean().default(false),
    tolerance: Tolerance.unwrap().optional().describe("For the gate: a judge's score within this is unchanged."),
  },
  output: GatePlan.extend({
    launched: z.boolean(),
    gate_id: z.string(),
    initiated_by: z.string(),
    next_steps: z.array(z.string()),
    runs: z.array(RunView),
    skipped: z.array(Skipped),
  }),
  async propose({ provider, model, parameters, prompt_overrides: prompts, gate, tolerance, ...rest }, context) {
    if (tolerance !== undefined && !gate) throw new BadInputError("tolerance: only a gate uses it; set gate=true");
    const { services } = context;
    // Parsed without `confirmed_by_user` and `cursor`, which are not part of what is launched.
    const request = z
      .object(LaunchRequest.shape)
      .parse({ ...rest, overrides: { provider, model, parameters, prompts } });
    const options = { ...launchOptions(context), tolerance };
    const { plans, plan_hash, confirmation } = gate
      ? await planGated(services, request, options)
      : { ...describePlan(await planLaunch(services, request, options)), confirmation: undefined };
    const view = { skipped: plans.flatMap(skippedOf), plan_hash, confirmation, plans };
    const approved = { ...request, plan_hash: request.plan_hash ?? plan_hash };
    const error = plans.find(({ refusal }) => refusal)?.refusal;
    if (error) return { preview: { error, launched: false, ...view } };
    return {
      preview: { launched: false, ...view },
      question: launchQuestion(plans, request, confirmation?.budget),
      planHash: plan_hash,
      async commit() {
        const { id, runs } = gate
          ? await launchGated(services, approved, options)
          : { id: undefined, runs: await launch(services, approved, options) };
        return {
          launched: true,
          gate_id: id,
          initiated_by: INITIATED_BY,
          next_steps: id ? [`Poll get_eval_gate(gate_id="${id}") until it has decided.`] : nextSteps(runs),
          runs: runs.map(viewOfRun),
          ...view,
        };
      },
    };
  },
});
