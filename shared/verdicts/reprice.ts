import { rescoreCostChecks } from "../assistant/score.ts";
import { estimateTargetCost } from "../assistant/target-spend.ts";
import type { Dataset } from "../datasets/dataset.ts";
import { costOf } from "../models/cost.ts";
import { findModelPrice } from "../models/lookup.ts";
import type { ModelSettings } from "../models/settings.ts";
import type { Result, Spend } from "../scoring/result.ts";
import { findSideAgent } from "./config-diff.ts";
import type { DatasetSides, Side } from "./sides.ts";

type Pricer = (spend: Spend) => number | null;

function createTargetPricer(sides: DatasetSides, models: ModelSettings): Pricer {
  const results = [...sides.baseline.results, ...sides.candidate.results];
  const named = results.flatMap(({ target }) => target?.priced_model ?? []);
  const pricedModels = [...new Map(named.map((name) => [JSON.stringify(name), name])).values()];
  return ({ usage, list_cost_usd, priced_model }) => {
    if (priced_model) return estimateTargetCost(usage, priced_model, models);
    if (priced_model === null || pricedModels.length === 0) return list_cost_usd;
    // Format 1 did not record the model, so its cost is comparable only if today's prices reproduce it.
    return pricedModels.some((name) => estimateTargetCost(usage, name, models) === list_cost_usd)
      ? list_cost_usd
      : null;
  };
}

function createPricer({ config }: Side, sides: DatasetSides, models: ModelSettings): Pricer {
  const agent = config?.agents[findSideAgent(config, sides.agent) ?? ""];
  if (!agent) return createTargetPricer(sides, models);
  const price = findModelPrice(models, agent.provider, agent.model);
  return ({ usage }) => costOf(usage, price);
}

/** Prices both sides' tokens from `models`, so that an edit to a price never reads as a change in the agent. */
export function repriceSides<Sides extends DatasetSides>(sides: Sides, dataset: Dataset, models: ModelSettings): Sides {
  const cases = new Map(dataset.kind === "assistant" ? dataset.cases.map((entry) => [entry.id, entry]) : []);

  function repriceSide(side: Side): Side {
    const computeCost = createPricer(side, sides, models);
    const reprice = (result: Result): Result => {
      if (!result.target) return result;
      const target = { ...result.target, list_cost_usd: computeCost(result.target) };
      const { scores } = result;
      const labels = cases.get(result.case_id);
      if (!labels || scores?.kind !== "assistant") return { ...result, target };
      if (target.list_cost_usd !== null)
        return { ...result, target, scores: rescoreCostChecks(labels, scores, target) };
      // Its cost checks were decided at a price that the other side's were not.
      const hasCostCheck = labels.checks.some(({ max_cost_usd }) => max_cost_usd !== undefined);
      return { ...result, target, stale: result.stale || (hasCostCheck && result.target.list_cost_usd !== null) };
    };
    return { ...side, results: side.results.map(reprice), confirmations: side.confirmations?.map(reprice) };
  }

  return { ...sides, baseline: repriceSide(sides.baseline), candidate: repriceSide(sides.candidate) };
}
