import { z } from "zod";
import { Agents } from "../config/agent.ts";
import { Overrides } from "../config/overrides.ts";

const MAX_REPLICATES = 1000;
const THROTTLE_RANGE = "give 0 to 60 seconds, or leave it out for automatic pacing";
const REPLICATE_RANGE = `give a whole number from 1 to ${MAX_REPLICATES}`;

export const Throttle = z.number(THROTTLE_RANGE).min(0, THROTTLE_RANGE).max(60, THROTTLE_RANGE);
export const Replicates = z.int(REPLICATE_RANGE).min(1, REPLICATE_RANGE).max(MAX_REPLICATES, REPLICATE_RANGE);
export const MaxCost = z.number().positive("give an amount of US dollars above 0");
export const ExperimentName = z.string().trim().min(1, "give a name").max(200);
export const IdempotencyKey = z.string().min(1).max(200);

const HashesByName = z.record(z.string(), z.string());
export const ModelHashes = z.object({ providers: HashesByName, facts: HashesByName, prices: HashesByName });
export type ModelHashes = z.infer<typeof ModelHashes>;

/** The one way to ask for runs, from the console, the CLI, MCP and the schedule. It never names an address. */
export const LaunchRequest = z.strictObject({
  datasets: z.array(z.string()).min(1).max(1000).optional().describe("All of them when left out."),
  cases: z.array(z.string()).min(1).max(100_000).optional().describe("Ids or URLs. A repeat is a further replicate."),
  replicates: Replicates.default(1),
  throttle_seconds: Throttle.nullish().describe("Start case N after N x (0.2 + this) seconds."),
  experiment: ExperimentName.optional(),
  config_version: z.int().positive().optional().describe("The version to start from. By default, the active one."),
  agents: Agents.optional().describe("Agents to start from, in place of a stored version."),
  overrides: Overrides.default({}),
  revision: z.string().min(1).max(200).optional().describe("Names the code behind an HTTP target."),
  dataset_hashes: HashesByName.optional().describe("Refuse unless the server has these datasets."),
  model_hashes: ModelHashes.optional().describe("Refuse unless the server agrees on the providers and models in use."),
  max_cost_usd: MaxCost.optional().describe("For all the runs of this launch together."),
  reuse: z.boolean().default(false),
  batch: z.boolean().default(false).describe("Use the provider's batch API, at half price, for datasets that can."),
  plan_hash: z
    .string()
    .max(64)
    .optional()
    .describe("From the plan that was shown. The launch is refused if its plan now differs."),
  idempotency_key: IdempotencyKey.optional(),
});
export type LaunchRequest = z.infer<typeof LaunchRequest>;
