import { LRUCache } from "lru-cache";
import { memoize } from "../collections.ts";
import type { Dataset } from "../datasets/dataset.ts";
import type { Demand, PacingRules } from "../pacing/budget.ts";
import { findCase, pipelineOf } from "../pipelines/index.ts";
import type { PreparedCall, Step, Steps, Subject } from "../pipelines/pipeline.ts";
import { addSecrets, type Endpoint } from "../providers/endpoint.ts";
import type { Services } from "../services.ts";
import { cacheCharactersOf } from "../settings.ts";
import { getDataset, getModelSettings } from "../store/catalog.ts";
import type { Store } from "../store/store.ts";
import { getVersion } from "../store/versions.ts";
import type { Execution, Role } from "./execution.ts";
import type { Run } from "./run.ts";

export interface RunContext {
  dataset: Dataset;
  steps: Steps;
}

/** An execution's next call, ready to send. */
export interface NextCall extends RunContext, PreparedCall {
  step: Step;
  subject: Subject;
}

/** Short, so that a rotated key is picked up mid-run. */
const CONTEXT_CACHE_MS = 60_000;

const contexts = memoize(
  (services: Services) =>
    new LRUCache<string, RunContext, Run>({
      max: 50,
      ttl: CONTEXT_CACHE_MS,
      ignoreFetchAbort: true,
      fetchMethod: (_key, _stale, { context: run }) => loadContext(services, run),
    }),
);

/** The dispatcher builds a request to learn its size; a worker in the same process need not build it again. */
const preparedCalls = memoize(
  ({ settings }: Services) =>
    new LRUCache<string, PreparedCall>({
      maxSize: cacheCharactersOf(settings) / 3,
      sizeCalculation: ({ request }) => request.body.length,
    }),
);

export async function loadContext(services: Services, run: Run, modelsKey = run.route.models_key): Promise<RunContext> {
  const [dataset, config, models, env, secrets] = await Promise.all([
    getDataset(services, run.dataset_key),
    getVersion(services, run.config_version),
    getModelSettings(services, modelsKey),
    services.environment(),
    services.secrets.list(),
  ]);
  const { target, judge } = pipelineOf(dataset).steps(dataset, { config, models, env });
  const addToStep = (step: Step): Step => ({ ...step, endpoint: addSecrets(step.endpoint, secrets) });
  return { dataset, steps: { target: addToStep(target), judge: judge && addToStep(judge) } };
}

export function contextOf(services: Services, run: Run): Promise<RunContext> {
  return contexts(services).forceFetch(`${run.id}#${run.epoch}`, { context: run });
}

export async function subjectOf({ bucket }: Store, dataset: Dataset, caseId: string): Promise<Subject> {
  const entry = findCase(dataset, caseId);
  if (!entry) throw new Error(`Dataset ${dataset.name} has no case ${caseId}`);
  return { case: entry, text: await bucket.getText(entry.text_sha256) };
}

function stepFor(steps: Steps, role: Role): Step {
  return (role === "judge" && steps.judge) || steps.target;
}

export async function prepareNextCall(services: Services, run: Run, execution: Execution): Promise<NextCall> {
  const context = await contextOf(services, run);
  const subject = await subjectOf(services, context.dataset, execution.case_id);
  const step = stepFor(context.steps, execution.role);
  const key = `${execution.execution_id}#${run.epoch}#${execution.role}`;
  const call = preparedCalls(services).get(key) ?? step.prepare(subject, execution.output);
  preparedCalls(services).set(key, call);
  return { ...context, ...call, step, subject };
}

export function demandOf(id: number, call: PreparedCall): Demand {
  return { id, input_tokens: call.inputTokens, max_output_tokens: call.maxOutputTokens };
}

export function budgetOf({ settings }: Services, endpoint: Endpoint): { budget: string; rules: PacingRules } {
  const limits = { ...endpoint.limits, ...settings.PROVIDER_LIMITS[endpoint.provider] };
  return { budget: endpoint.budgetKey, rules: { limits, timeout_ms: endpoint.timeoutMs } };
}
