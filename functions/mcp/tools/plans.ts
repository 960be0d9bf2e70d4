import type { LaunchOptions } from "../../../shared/runs/launch.ts";
import type { LaunchRequest } from "../../../shared/runs/launch-request.ts";
import type { RunPlan } from "../../../shared/runs/plan.ts";
import type { Run } from "../../../shared/runs/run.ts";
import type { ToolContext } from "../tool.ts";

export const INITIATED_BY = "service:mcp";

/** A launch only adds, but it calls outside providers, and each one is a new run. */
export const LAUNCH_HINTS = { destructiveHint: false, idempotentHint: false, openWorldHint: true };

export function launchOptions({ caller }: ToolContext): LaunchOptions {
  return { caller: caller.id, initiatedBy: INITIATED_BY, skipMissing: true };
}

function describePlan({ dataset, total_executions, provider, model, estimate, billing }: RunPlan): string {
  const cost = estimate?.cost_usd ?? null;
  const price = cost === null ? "cost unknown" : `about $${Number(cost.toPrecision(2))}`;
  return `${dataset}: ${total_executions} executions on ${provider}/${model}, ${price}. ${billing}`;
}

/** What the person is asked before a launch. */
export function launchQuestion(
  plans: RunPlan[],
  { overrides, max_cost_usd }: LaunchRequest,
  gateBudget?: number,
): string {
  const overridden = Object.keys(overrides.prompts ?? {});
  return [
    "Launch this?",
    ...plans.map(describePlan),
    ...(overridden.length > 0 ? [`The prompt of ${overridden.join(", ")} is overridden.`] : []),
    ...(gateBudget ? [`The gate may run up to ${gateBudget} more executions, to confirm regressions.`] : []),
    ...(max_cost_usd === undefined ? [] : [`It stops at $${max_cost_usd}.`]),
  ].join("\n");
}

export function nextSteps(runs: Run[]): string[] {
  const [label, ...others] = runs.map(({ id }) => `run:${id}`);
  return [
    `Poll get_subagent_eval_status(run="${label}") until is_complete.`,
    `Then get_eval_verdict(candidate="${label}"), or list_eval_results(run="${label}") for what to diagnose.`,
    ...(others.length > 0 ? [`Do the same for ${others.join(", ")}.`] : []),
  ];
}
