import { z } from "zod";
import { launch } from "../../../shared/runs/launch.ts";
import { LaunchRequest, Throttle } from "../../../shared/runs/launch-request.ts";
import { describePlan, planLaunch, RunPlan } from "../../../shared/runs/plan.ts";
import type { Run } from "../../../shared/runs/run.ts";
import { getSlots } from "../../../shared/store/runs.ts";
import { writeTool } from "../tool.ts";
import { DatasetName, limit } from "./arguments.ts";
import { INITIATED_BY, LAUNCH_HINTS, launchOptions, launchQuestion, nextSteps } from "./plans.ts";

const MAX_URLS = 2000;

const Row = RunPlan.shape.cases.element
  .pick({ article_id: true, status: true, expected_count: true })
  .extend({ url: z.string(), replicate: z.int() });

const Plan = RunPlan.omit({ dataset: true, kind: true, cases: true, refusal: true }).extend({
  subagent: z.string(),
  config_id: RunPlan.shape.config_version,
  run_label: z.string().nullable(),
  replicates: z.int(),
  allow_inline_execution: z.literal(false),
  counts: z.object({ ready: z.int(), no_fixture: z.int() }),
  skipped: z.array(z.object({ url: z.string(), replicate: z.int(), reason: z.literal("no_fixture") })),
  rows: z.array(Row),
});

const Launched = z.object({
  launched: z.boolean(),
  run_id: z.int(),
  initiated_by: z.string(),
  next_steps: z.array(z.string()),
  eval_record_ids: z.array(z.int()).describe("The execution ids."),
  executions: z.array(z.object({ execution_id: z.int(), url: z.string(), replicate: z.int() })),
});

function versionFields(
  version: number | null,
): Pick<z.infer<typeof Plan>, "config_id" | "config_version" | "run_label"> {
  return { config_id: version, config_version: version, run_label: version === null ? null : `v${version}` };
}

function viewOfPlan({ dataset, kind, cases, refusal, ...plan }: RunPlan, replicates: number): z.infer<typeof Plan> {
  const rows = cases.flatMap(({ case_id: url, replicates: times, ...entry }) =>
    Array.from({ length: times }, (_, index) => ({ url, replicate: index + 1, ...entry })),
  );
  const skipped = rows.filter(({ status }) => status === "no_fixture");
  return {
    subagent: dataset,
    ...plan,
    ...versionFields(plan.config_version),
    replicates,
    allow_inline_execution: false,
    counts: { ready: plan.total_executions, no_fixture: skipped.length },
    skipped: skipped.map(({ url, replicate }) => ({ url, replicate, reason: "no_fixture" })),
    rows,
  };
}

export const runSubagentEval = writeTool({
  name: "run_subagent_eval",
  title: "Plan or launch one dataset",
  description:
    "Runs one dataset under the active config. Call it first with confirmed_by_user=false: that writes nothing and " +
    "returns the plan, with provider, model, executions, estimated cost and who is billed. Show the plan to the " +
    "person, and once they approve call it again with confirmed_by_user=true. A URL with no fixture is skipped. " +
    "For another prompt or model, several datasets or a gate, use run_eval.",
  role: "operator",
  hints: LAUNCH_HINTS,
  input: {
    subagent: DatasetName,
    article_urls: z
      .array(z.string(), "give a list of URLs")
      .min(1, "name a URL, or leave the list out to run them all")
      .max(MAX_URLS, `name up to ${MAX_URLS}, or leave the list out to run them all`)
      .optional()
      .describe("By default, every case of the dataset. A repeat is a further replicate."),
    replicates: limit(1, 50),
    concurrency_throttle_seconds: Throttle.optional().describe(
      "Starts case N after N x (0.2 + this) seconds. Left out, the run goes as fast as the provider's limits allow.",
    ),
  },
  output: Plan.extend(Launched.shape),
  async propose({ subagent, article_urls, replicates, concurrency_throttle_seconds }, context) {
    const { services } = context;
    const request = LaunchRequest.parse({
      datasets: [subagent],
      cases: article_urls,
      replicates,
      throttle_seconds: concurrency_throttle_seconds,
    });
    const options = launchOptions(context);
    const { plans, plan_hash } = describePlan(await planLaunch(services, request, options));
    const [plan] = plans as [RunPlan];
    const view = viewOfPlan(plan, replicates);
    if (plan.refusal) return { preview: { error: plan.refusal, launched: false, ...view } };
    return {
      preview: { launched: false, ...view },
      question: launchQuestion([plan], request),
      planHash: plan_hash,
      async commit() {
        const [run] = (await launch(services, { ...request, plan_hash }, options)) as [Run];
        const executions = (await getSlots(services, run)).map(({ case_id: url, replicate }, index) => {
          return { execution_id: run.first_execution_id + index, url, replicate };
        });
        return {
          launched: true,
          run_id: run.id,
          initiated_by: INITIATED_BY,
          next_steps: nextSteps([run]),
          eval_record_ids: executions.map(({ execution_id }) => execution_id),
          ...view,
          ...versionFields(run.config_version),
          executions,
        };
      },
    };
  },
});
