import { AssistantOutput } from "../assistant/output.ts";
import type { ConfigContent } from "../config/agent.ts";
import { type Overrides, overrideAgents, overrideTarget } from "../config/overrides.ts";
import type { Dataset, HttpTarget } from "../datasets/dataset.ts";
import { BadInputError } from "../errors.ts";
import type { Extractor } from "../extraction/extractor.ts";
import { distinct, type Identified, identify } from "../extraction/identity.ts";
import { matchOneToOne } from "../extraction/matching.ts";
import { sha256 } from "../hash.ts";
import { costOf } from "../models/cost.ts";
import type { Usage } from "../models/model.ts";
import type { ModelSettings } from "../models/settings.ts";
import { ExtractionOutput } from "../pipelines/extraction.ts";
import { pipelineOf } from "../pipelines/index.ts";
import { addSecrets } from "../providers/endpoint.ts";
import type { Environment } from "../providers/environment.ts";
import { send } from "../providers/send.ts";
import type { Failure } from "../scoring/failure.ts";
import { Scrubber } from "../secrets/scrubber.ts";
import { type Bundle, ScoreFields } from "./bundle.ts";
import { callsOf, rebuildBody } from "./calls.ts";
import { scoreFieldsOf } from "./score-fields.ts";
import { outputOfBundle, subjectOfBundle } from "./verify-outcome.ts";

/** Every address and key comes from here. A bundle only names the provider or dataset to look up. */
export interface LocalSetup {
  models: ModelSettings;
  env: Environment;
  /** The local target of the bundle's dataset, where that is the team's own agent. */
  httpTarget?: HttpTarget;
  /** Every secret that the local config names, to scrub from the reply. */
  secrets: readonly string[];
}

export interface Outcome extends ScoreFields {
  provider: string;
  model: string;
  status: string;
  failure: Failure | null;
  answer: string | null;
}

export interface Replay {
  execution_id: number;
  /** The very bytes of the first call were sent again. */
  same_request: boolean;
  request_sha256: string;
  original: Outcome;
  replay: Outcome & { raw_reply: string | null; usage: Usage | null; cost_usd: number | null; latency_ms: number };
  /** Null unless the replay gave a list of items. */
  items: { added: string[]; removed: string[]; unchanged: string[] } | null;
}

function configOf({ config_snapshot }: Bundle, overrides: Overrides, models: ModelSettings): ConfigContent {
  const { agent, agent_prompts, http_target } = config_snapshot;
  if (agent) {
    const agents = Object.entries(agent_prompts).map(([name, prompt]) => [name, { ...agent, prompt }]);
    return { agents: overrideAgents(Object.fromEntries(agents), overrides, models) };
  }
  if (overrides.provider) throw new BadInputError("--provider: this bundle is of an HTTP target, which has its own");
  return { agents: {}, http_target: { ...http_target, ...overrideTarget(http_target?.revision ?? "", overrides) } };
}

/** Without its judge: a replay is one call. */
function datasetOf({ dataset_snapshot: dataset }: Bundle, { httpTarget }: LocalSetup): Dataset {
  if (dataset.kind === "extraction") return dataset;
  const target = dataset.target.type === "http" ? httpTarget : dataset.target;
  if (target) return { ...dataset, target, judge: undefined };
  throw new BadInputError(
    `This config has no dataset ${dataset.name} with an HTTP target; name its folder with --config`,
  );
}

/** Items are told apart as the scorer does it, so a respelling is no change. */
function diffItems(extractor: Extractor, before: unknown, after: unknown): Replay["items"] {
  const itemsOf = (output: unknown): Identified[] =>
    distinct((ExtractionOutput.safeParse(output).data?.items ?? []).map((item) => identify(extractor, item)));
  const [old, fresh] = [itemsOf(before), itemsOf(after)];
  const pairs = matchOneToOne(old, fresh);
  const kept = new Set(pairs.values());
  return {
    added: fresh.filter((item) => !kept.has(item)).map(({ name }) => name),
    removed: old.filter((item) => !pairs.has(item)).map(({ name }) => name),
    unchanged: [...pairs.keys()].map(({ name }) => name),
  };
}

function answerOf(output: unknown): string | null {
  return AssistantOutput.safeParse(output).data?.answer ?? null;
}

function originalOf(bundle: Bundle): Outcome {
  const { status, failure_reason: reason, error_message } = bundle.execution_context;
  const { provider = "http", model = "target" } = bundle.config_snapshot.agent ?? {};
  const failure = reason && { reason, message: error_message ?? "" };
  const answer = answerOf(outputOfBundle(bundle));
  return { provider, model, status, failure, answer, ...ScoreFields.parse(bundle.workflow) };
}

/** Makes one call for a verified bundle, and scores it against the bundle's labels. Nothing is stored. */
export async function replayBundle(bundle: Bundle, overrides: Overrides, local: LocalSetup): Promise<Replay> {
  const subject = subjectOfBundle(bundle);
  if (!subject) throw new TypeError("Only a verified bundle can be replayed");
  const dataset = datasetOf(bundle, local);
  const pipeline = pipelineOf(dataset);
  const { target: step } = pipeline.steps(dataset, { ...local, config: configOf(bundle, overrides, local.models) });
  const endpoint = addSecrets(step.endpoint, local.secrets);

  const first = callsOf(bundle).findLast(({ role }) => role === "target")?.request;
  const isUnchanged = first?.protocol === endpoint.protocol && !Object.values(overrides).some(Boolean);
  const { request } = step.prepare(subject, null);
  const body = isUnchanged ? rebuildBody(first) : request.body;
  const exchange = await send(endpoint, { ...request, body });

  const read = step.read(exchange, null);
  const output = "output" in read ? read.output : null;
  const usage = exchange.reply?.usage ?? null;
  const spent = ("spend" in read && read.spend) || { usage, list_cost_usd: costOf(usage, endpoint.price) };
  const spend = { ...spent, billed_cost_usd: spent.list_cost_usd, latency_ms: exchange.duration_ms };
  const scores = output === null ? null : pipeline.score(dataset, subject, output, spend);
  const replay: Replay = {
    execution_id: Number(bundle.workflow.execution_id),
    same_request: sha256(body) === first?.wire_sha256,
    request_sha256: sha256(body),
    original: originalOf(bundle),
    replay: {
      provider: endpoint.provider,
      model: endpoint.model,
      status: "failure" in read ? "failed" : "skipped" in read ? "skipped" : "completed",
      failure: "failure" in read ? read.failure : null,
      answer: answerOf(output),
      ...scoreFieldsOf(subject.case, scores),
      raw_reply: exchange.reply?.text ?? null,
      usage: spend.usage,
      cost_usd: spend.list_cost_usd,
      latency_ms: spend.latency_ms,
    },
    items:
      dataset.kind === "extraction" && scores ? diffItems(dataset.extractor, outputOfBundle(bundle), output) : null,
  };
  // A bundle from an earlier release may quote a secret.
  return new Scrubber(local.secrets).scrubJson(replay);
}
