import { contentHash } from "../../shared/hash.ts";
import { findShownPlan, saveShownPlan } from "../../shared/store/shown-plans.ts";
import type { ToolContext } from "./tool.ts";

/** Arguments that do not change the plan, and so may differ between a preview and its confirmation. */
const NON_PLAN_ARGUMENTS = new Set([
  ...["confirmed_by_user", "idempotency_key", "plan_hash", "cursor"],
  ...["experiment", "max_cost_usd", "reuse", "gate", "tolerance"],
]);

/**
 * Ties a confirmation to the plan that its preview showed. The endpoint has no session, and an agent cannot be relied
 * on to pass `plan_hash` back, so the hash is stored by caller, tool and arguments.
 */
export class ShownPlan {
  readonly #context: ToolContext;
  readonly #requestHash: string;
  readonly #planHash: string;

  constructor(context: ToolContext, tool: string, input: Record<string, unknown>, planHash: string) {
    this.#context = context;
    const planArguments = Object.entries(input).filter(([name]) => !NON_PLAN_ARGUMENTS.has(name));
    this.#requestHash = contentHash({ caller: context.caller.id, tool, input: Object.fromEntries(planArguments) });
    this.#planHash = planHash;
  }

  save(): Promise<void> {
    return saveShownPlan(this.#context.services, this.#requestHash, this.#planHash);
  }

  /** False too when no plan was shown, since then there is none to differ from. */
  async hasChanged(): Promise<boolean> {
    return ((await findShownPlan(this.#context.services, this.#requestHash)) ?? this.#planHash) !== this.#planHash;
  }
}
