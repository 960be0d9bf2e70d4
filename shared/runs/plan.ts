import { z } from "zod";
import { articleIdOf } from "../catalog/lookup.ts";
import type { ConfigContent } from "../config/agent.ts";
import { agentNameOf } from "../datasets/dataset.ts";
import { BadInputError, ConflictError } from "../errors.ts";
import { contentHash } from "../hash.ts";
import { sum } from "../numbers.ts";
import { dispatchWindowSeconds } from "../pacing/countdown.ts";
import { findCase, pipelineOf } from "../pipelines/index.ts";
import type { Steps } from "../pipelines/pipeline.ts";
import { listEndpoints } from "../pipelines/pipeline.ts";
import type { Endpoint } from "../providers/endpoint.ts";
import type { Services } from "../services.ts";
import type { PublishedCatalog } from "../store/catalog.ts";
import { getCatalog, getModelSettings } from "../store/catalog.ts";
import { findVersionNumber } from "../store/versions.ts";
import { budgetOf, subjectOf } from "./context.ts";
import { Estimate, estimateRun } from "./estimate.ts";
import type { LaunchRequest } from "./launch-request.ts";
import { assertSameModels } from "./model-hashes.ts";
import { Pacing, type Purpose, type Route } from "./run.ts";
import { resolveConfig } from "./run-config.ts";
import { type Selection, selectCases } from "./selection.ts";
import { hashProviderAddresses } from "./target-identity.ts";

const PlannedCase = z.object({
  case_id: z.string(),
  article_id: z.int(),
  replicates: z.int(),
  status: z.enum(["ready", "no_fixture"]),
  expected_count: z.int().nullable(),
});
type PlannedCase = z.infer<typeof PlannedCase>;

export const RunPlan = z.object({
  dataset: z.string(),
  kind: z.enum(["extraction", "assistant"]),
  agent_name: z.string().nullable(),
  config_version: z.int().nullable().describe("Null when the launch would make a new version."),
  provider: z.string(),
  model: z.string(),
  is_local_provider: z.boolean(),
  cases: z.array(PlannedCase),
  total_executions: z.int(),
  max_executions: z.int(),
  exceeds_cap: z.boolean(),
  pacing: Pacing,
  dispatch_window_seconds: z.number().nullable(),
  estimate: Estimate.nullable().describe("Null for a run that would be refused for its size, or has no case to run."),
  billing: z.string(),
  refusal: z.string().nullable().describe("Why a launch would be refused."),
});
export type RunPlan = z.infer<typeof RunPlan>;

/** A plan, and what a launch needs to carry it out. */
export interface PlannedRun {
  plan: RunPlan;
  datasetKey: string;
  config: ConfigContent;
  route: Route;
  /** The address, key, model and price of the target and of the judge. */
  endpoints: object[];
}

/** Changes with anything that decides which calls a launch makes, or who is billed for them. */
function hashPlan(planned: PlannedRun[]): string {
  const parts = planned.map(({ plan: { cases, pacing }, datasetKey, config, endpoints }) => ({
    cases,
    pacing,
    datasetKey,
    config,
    endpoints,
  }));
  return contentHash(parts).slice(0, 32);
}

export const LaunchPlan = z.object({
  plans: z.array(RunPlan),
  plan_hash: z.string().describe("Send it with the launch, to launch only this plan."),
});
export type LaunchPlan = z.infer<typeof LaunchPlan>;

export function describePlan(planned: PlannedRun[]): LaunchPlan {
  return { plans: planned.map(({ plan }) => plan), plan_hash: hashPlan(planned) };
}

export const PLAN_CHANGED =
  "The config, cases or addresses have changed since this launch was planned, so nothing was launched; review the new plan";

/** Throws the reason for which the launch is refused. `planHash` is that of the plan that the caller saw, if any. */
export function assertLaunchable(planned: PlannedRun[], planHash: string | undefined): void {
  if (planHash !== undefined && planHash !== hashPlan(planned)) throw new ConflictError(PLAN_CHANGED);
  const refusal = planned.find(({ plan }) => plan.refusal)?.plan.refusal;
  if (refusal) throw new BadInputError(refusal);
}

export interface PlanOptions {
  /** Leave out cases that have no fixture, in place of refusing the launch. */
  skipMissing?: boolean;
  /** Confirmation runs have a budget of their own, and are not held to the launch cap. */
  purpose?: Purpose;
  /** The catalog to plan from, in place of the one that is published now. */
  catalog?: PublishedCatalog;
}

function plannedCases({ dataset, replicates }: Selection): PlannedCase[] {
  return [...replicates].map(([id, count]) => {
    const entry = findCase(dataset, id);
    return {
      case_id: id,
      article_id: articleIdOf(id),
      replicates: count,
      status: entry ? "ready" : "no_fixture",
      expected_count: entry && "expected_count" in entry ? entry.expected_count : null,
    };
  });
}

async function pacingOf({ throttle_seconds: seconds, batch }: LaunchRequest, endpoint: Endpoint): Promise<Pacing> {
  if (typeof seconds === "number") return { mode: "throttle", seconds };
  return batch && (await import("../providers/batch.ts")).supportsBatch(endpoint)
    ? { mode: "batch" }
    : { mode: "auto" };
}

function billingLine({ target, judge }: Steps): string {
  const { provider, protocol, isLocal } = target.endpoint;
  const ofTarget = isLocal ? `No tokens are billed: ${provider} runs locally.` : `Tokens are billed to ${provider}.`;
  const ofJudge =
    judge && !judge.endpoint.isLocal ? ` The judge's tokens are billed to ${judge.endpoint.provider}.` : "";
  return (protocol === "http-target" ? "Your agent pays for its own model calls." : ofTarget) + ofJudge;
}

export function assertCostIsKnown(steps: Steps): void {
  for (const { provider, model, price, protocol } of listEndpoints(steps)) {
    if (price || protocol === "http-target") continue;
    throw new BadInputError(`A cost cap needs the price of ${provider}/${model}; add it to prices.yaml`);
  }
}

function refusalOf(plan: Omit<RunPlan, "refusal">, { skipMissing }: PlanOptions): string | null {
  const missing = plan.cases.find(({ status }) => status === "no_fixture");
  if (missing && (!skipMissing || plan.total_executions === 0)) {
    const fix = plan.kind === "extraction" ? `eval_articles_data/${plan.dataset}/articles.json` : "the dataset's file";
    return `There is no fixture for ${missing.case_id}; check its spelling, or add it to ${fix}`;
  }
  if (!plan.exceeds_cap) return null;
  return (
    `${plan.dataset} would run ${plan.total_executions} executions, and MAX_EVAL_EXECUTIONS_PER_LAUNCH is ` +
    `${plan.max_executions}; choose fewer cases or replicates, or raise that variable on the server`
  );
}

/** Works out what a launch would do and cost. It writes nothing. */
export async function planLaunch(
  services: Services,
  request: LaunchRequest,
  options: PlanOptions = {},
): Promise<PlannedRun[]> {
  const catalog = options.catalog ?? (await getCatalog(services));
  const [selections, models, env] = await Promise.all([
    selectCases(services, catalog, request),
    getModelSettings(services, catalog.models_key),
    services.environment(),
  ]);
  const datasets = selections.map(({ dataset }) => dataset);
  const getConfig = await resolveConfig(services, request, { catalog, models, datasets, env });
  const throttle = request.throttle_seconds ?? null;
  if (request.batch && throttle !== null) throw new BadInputError("A batch has no throttle; leave out one of the two");
  const maxExecutions = services.settings.MAX_EVAL_EXECUTIONS_PER_LAUNCH;

  async function planRun(selection: Selection): Promise<PlannedRun> {
    const { dataset } = selection;
    const config = await getConfig(dataset);
    const steps = pipelineOf(dataset).steps(dataset, { config, models, env });
    if (request.model_hashes) assertSameModels(request.model_hashes, steps, models);
    if (request.max_cost_usd !== undefined) assertCostIsKnown(steps);
    const { endpoint } = steps.target;
    const pacing = await pacingOf(request, endpoint);
    const cases = plannedCases(selection);
    const ready = cases.filter(({ status }) => status === "ready");
    const total = sum(ready.map(({ replicates }) => replicates));
    const exceedsCap = options.purpose !== "confirmation" && total > maxExecutions;
    const work = ready[0] &&
      !exceedsCap && {
        steps,
        pacing,
        sample: await subjectOf(services, dataset, ready[0].case_id),
        cases: ready.flatMap(({ case_id, replicates }) => Array(replicates).fill(findCase(dataset, case_id))),
      };
    const plan = {
      dataset: dataset.name,
      kind: dataset.kind,
      agent_name: agentNameOf(dataset),
      config_version: await findVersionNumber(services, config),
      provider: endpoint.provider,
      model: config.http_target?.model ?? endpoint.model,
      is_local_provider: endpoint.isLocal,
      cases,
      total_executions: total,
      max_executions: maxExecutions,
      exceeds_cap: exceedsCap,
      pacing,
      dispatch_window_seconds: throttle === null ? null : dispatchWindowSeconds(total, throttle),
      estimate: work ? await estimateRun(services, work) : null,
      billing: billingLine(steps),
    };
    return {
      plan: { ...plan, refusal: refusalOf(plan, options) },
      datasetKey: selection.key,
      config,
      route: {
        models_key: catalog.models_key,
        ...budgetOf(services, endpoint),
        address_hash: config.http_target?.address_hash,
        providers_hash: hashProviderAddresses(steps),
      },
      endpoints: listEndpoints(steps).map(({ budgetKey, price, facts }) => ({ budgetKey, price, facts })),
    };
  }
  const planned = await Promise.all(selections.map(planRun));
  if (request.batch && planned.every(({ plan }) => plan.pacing.mode !== "batch")) {
    throw new BadInputError("No dataset of this launch runs on a provider with a batch API; use openai or anthropic");
  }
  return planned;
}
