import manifest from "../../package.json" with { type: "json" };
import { articleIdOf } from "../catalog/lookup.ts";
import { NotFoundError } from "../errors.ts";
import { ExtractionOutput } from "../pipelines/extraction.ts";
import { pipelineOf } from "../pipelines/index.ts";
import { readMessages } from "../providers/request.ts";
import type { Attempt } from "../runs/execution.ts";
import { isModelFailure } from "../scoring/failure.ts";
import { isTerminal } from "../scoring/result.ts";
import type { Store } from "../store/store.ts";
import { BUNDLE_SCHEMA_VERSION, type Bundle } from "./bundle.ts";
import { describeAttempts, requestOf, responseOf } from "./calls.ts";
import { canonicalHash, sealed } from "./canonical.ts";
import { inputsOf } from "./inputs.ts";
import { agentLabelOf, assertAgent, type Evidence, lastTargetAttempt, loadEvidence } from "./load.ts";
import { scoreFieldsOf } from "./score-fields.ts";
import { slimmed } from "./slim.ts";
import { configSnapshotOf, datasetSnapshotOf } from "./snapshots.ts";

interface BundleOptions {
  slim?: boolean;
  /** The attempt to show as `llm_request` and `llm_response`, in place of the target's last. */
  attempt?: number;
  agentName?: string;
}

function outputOf({
  dataset,
  execution: { output },
}: Evidence): Pick<Bundle, "extraction_context" | "assistant_context"> {
  if (dataset.kind === "assistant") return { assistant_context: { output } };
  const items = ExtractionOutput.safeParse(output).data?.items;
  const parsed_result = items ? { items, count: items.length, has_items: items.length > 0 } : null;
  return { extraction_context: { parsed_result, raw_result: output } };
}

function executionContextOf({ execution, attempts }: Evidence): Bundle["execution_context"] {
  const { status, failure, skip_reason, completed_at, target, judge } = execution;
  // A reused call was made before this execution began.
  const started_at = attempts.find(({ delivery }) => delivery !== "reused")?.exchange.started_at ?? null;
  const infrastructure = failure && !isModelFailure(failure) ? failure : null;
  return {
    status,
    current_step: execution.role,
    retry_count: attempts.length - new Set(attempts.map(({ role }) => role)).size,
    failure_reason: failure?.reason ?? null,
    error_message: failure?.message ?? null,
    skip_reason,
    started_at,
    completed_at,
    duration_seconds: started_at && completed_at ? (Date.parse(completed_at) - Date.parse(started_at)) / 1000 : null,
    infra_failed: infrastructure !== null,
    infra_failed_reason: infrastructure?.reason ?? null,
    target,
    judge,
  };
}

function warningsOf({ execution, attempts }: Evidence, headline: Attempt | undefined): string[] {
  const flags = {
    EXECUTION_NOT_FINISHED: !isTerminal(execution),
    NO_CALL_WAS_MADE: execution.attempts === 0,
    ATTEMPTS_MISSING: attempts.length < execution.attempts,
    NO_RESPONSE_RECEIVED: headline?.exchange.response === null,
    REPLY_REUSED_FROM_EARLIER_RUN: execution.reused,
    REPLY_TRUNCATED: headline?.exchange.reply?.finish_reason === "length",
  };
  return [...Object.entries(flags).flatMap(([flag, isSet]) => (isSet ? [flag] : [])), ...execution.warnings];
}

function headlineOf({ attempts, execution }: Evidence, wanted: number | undefined): Attempt | undefined {
  if (wanted === undefined) return lastTargetAttempt(attempts);
  const found = attempts.find(({ attempt }) => attempt === wanted);
  if (found) return found;
  throw new NotFoundError(`attempt: execution ${execution.execution_id} made ${execution.attempts}, not ${wanted}`);
}

/** A version 8 UUID, which is the kind that its maker fills as it likes. */
function uuidOf(hash: string): string {
  return hash.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5");
}

/** Pure, and the same each time, so that two people's exports of an execution can be compared by their hash. */
export function buildBundle(evidence: Evidence, options: BundleOptions = {}): Bundle {
  const { run, execution, dataset, subject, attempts } = evidence;
  const headline = headlineOf(evidence, options.attempt);
  const sent = lastTargetAttempt(attempts)?.exchange;
  const isScored = execution.status === "completed";
  const scores = isScored ? pipelineOf(dataset).score(dataset, subject, execution.output, execution.target) : null;
  const config_snapshot = configSnapshotOf(evidence);
  const execution_context = executionContextOf(evidence);
  const [prompt] = Object.values(config_snapshot.agent_prompts);
  const articleId = articleIdOf(execution.case_id);
  const workflow = {
    execution_id: String(execution.execution_id),
    article_id: String(articleId),
    workflow_type: dataset.kind,
    agent_name: agentLabelOf(dataset),
    dataset: dataset.name,
    case_id: execution.case_id,
    run_id: run.id,
    replicate: execution.replicate,
    attempt: headline?.attempt ?? null,
    run_started_at: run.created_at,
    run_finished_at: execution.completed_at,
    versions: {
      app_version: manifest.version,
      workflow_version: run.config_version,
      agent_prompt_version: prompt ? canonicalHash(prompt).slice(0, 12) : null,
    },
    evaluation_status: execution.status,
    ...scoreFieldsOf(subject.case, scores),
  };
  const bundle: Bundle = {
    schema_version: BUNDLE_SCHEMA_VERSION,
    bundle_id: uuidOf(canonicalHash([workflow, execution_context])),
    collected_at: execution.completed_at ?? attempts.at(-1)?.exchange.started_at ?? run.created_at,
    workflow,
    llm_request: headline ? requestOf(headline) : null,
    llm_response: headline ? responseOf(headline) : null,
    inputs: inputsOf(subject.text, sent ? readMessages(sent.protocol, sent.request.body) : []),
    ...outputOf(evidence),
    attempts: describeAttempts(attempts, headline),
    article_metadata: {
      article_id: articleId,
      title: subject.case.title,
      canonical_url: dataset.kind === "extraction" ? execution.case_id : null,
      published_at: null,
      discovered_at: null,
      word_count: subject.text.match(/\S+/g)?.length ?? 0,
    },
    execution_context,
    config_snapshot,
    dataset_snapshot: datasetSnapshotOf(evidence),
    integrity: { bundle_sha256: "", warnings: warningsOf(evidence, headline) },
    infra_failed: execution_context.infra_failed,
  };
  return sealed(options.slim ? slimmed(bundle) : bundle);
}

export async function getBundle(store: Store, executionId: number, options: BundleOptions = {}): Promise<Bundle> {
  const evidence = await loadEvidence(store, executionId);
  assertAgent(evidence, options.agentName);
  return buildBundle(evidence, options);
}
