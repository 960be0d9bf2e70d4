import { z } from "zod";

/** The gate tops a thinner baseline up to this, for the cases that differ. */
export const BASELINE_REPLICATES = 3;
const MIN_STREAK = 5;
const ORDERINGS_PER_CASE = 3;
/** However small the set, the budget can confirm this many cases. */
const MIN_CONFIRMABLE = 5;

export const ConfirmationPlan = z.object({
  confirm_after: z
    .int()
    .describe("The straight worse replicates, the first run's included, that confirm a regression."),
  budget: z.int().describe("The most further replicates that the gate may ask for, on both sides together."),
});
export type ConfirmationPlan = z.infer<typeof ConfirmationPlan>;

/** By chance alone, a noisy case's `streak` replicates all rank below three others once in this many times. */
function orderings(streak: number): number {
  return ((streak + 1) * (streak + 2) * (streak + 3)) / 6;
}

/**
 * `baselineCases` is the number of distinct cases on the baseline's side, over all the gated datasets. A larger set has
 * more chances of an unlucky streak, so it needs a longer one.
 */
export function planConfirmation(baselineCases: number): ConfirmationPlan {
  let streak = MIN_STREAK;
  while (orderings(streak) < ORDERINGS_PER_CASE * baselineCases) streak += 1;
  const perCase = streak - 1 + (BASELINE_REPLICATES - 1);
  return {
    confirm_after: streak,
    budget: Math.max(2 * baselineCases, Math.min(baselineCases, MIN_CONFIRMABLE) * perCase),
  };
}
