import { BadInputError } from "../../shared/errors.ts";
import type { RunPlan } from "../../shared/runs/plan.ts";
import { ExitCode } from "../exit-code.ts";
import type { GlobalOptions } from "../options.ts";
import { print } from "../output.ts";

/** A plan that would be refused is shown first, since it holds the figures behind the refusal. */
export function showPlan<Plan extends { plans: RunPlan[] }>(
  options: GlobalOptions,
  plan: Plan,
  text: (plan: Plan) => string,
): ExitCode {
  print(options, plan, () => text(plan));
  const refusal = plan.plans.find((each) => each.refusal)?.refusal;
  if (refusal) throw new BadInputError(refusal);
  return ExitCode.done;
}
