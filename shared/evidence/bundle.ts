import { z } from "zod";
import { Agent, Prompt, TargetConfig } from "../config/agent.ts";
import { Dataset } from "../datasets/dataset.ts";
import { Protocol, Reply } from "../models/exchange.ts";
import { Message, Section, Usage } from "../models/model.ts";
import { Attempt } from "../runs/execution.ts";
import { Failure } from "../scoring/failure.ts";
import { ExecutionStatus, Spend } from "../scoring/result.ts";
import { AssistantScores } from "../scoring/scores.ts";

export const BUNDLE_SCHEMA_VERSION = "eval_bundle_v1";

const Headers = z.record(z.string(), z.string());
const items = z.array(z.string()).nullable().optional();
const figure = z.number().nullable().optional();

export const InputName = z.enum(["article_text", "system_prompt"]);
export type InputName = z.infer<typeof InputName>;

export const BundleInput = z.object({
  name: InputName,
  source: z.string(),
  text: z.string().nullable(),
  sha256: z.string(),
  length_chars: z.int(),
  was_truncated_anywhere: z.boolean(),
  _slim_ref: z.string().optional().describe("In a slim zip, the text's key in _prompts.json."),
});
export type BundleInput = z.infer<typeof BundleInput>;

export const BundleMessage = Message.extend({
  _slim_stripped: z.literal(true).optional(),
  _slim_input: z.object({ name: InputName, at: z.int() }).optional().describe("Where the input's text goes back."),
});
export type BundleMessage = z.infer<typeof BundleMessage>;

export const LlmRequest = z.object({
  provider: z.string(),
  model: z.string(),
  protocol: Protocol,
  parameters: z.record(z.string(), z.unknown()).describe("As sent, so without any that the model would reject."),
  messages: z.array(BundleMessage),
  sections: z.array(Section).describe("Offsets in UTF-16 units, in the messages as they were sent."),
  raw_payload: z.unknown().optional(),
  payload_sha256: z.string().optional(),
  reconstructed: z.boolean(),
  wire_sha256: z.string().describe("Of the very bytes that were sent."),
  wire_template: z
    .array(z.union([z.string(), z.int()]))
    .describe("Those bytes in order: text as it is, and a number for that message's content as a JSON string."),
  runtime_messages_verbatim: z.object({
    is_verbatim_wire_copy: z.boolean(),
    source_field: z.string(),
    source_sha256: z.string(),
    message_count: z.int(),
    note: z.string(),
  }),
  provider_payload_verbatim: z.record(z.string(), z.unknown()),
  provider_url: z.string(),
  post_augmentation_prompt_tokens: z.int().describe("Characters / 4. The provider's own count is in usage."),
  orchestration_injected_sections: z.array(z.string()),
});
export type LlmRequest = z.infer<typeof LlmRequest>;

export const LlmResponse = z.object({
  text_output: z.string().nullable(),
  finish_reason: z.enum([...Reply.shape.finish_reason.options, "error"]),
  provider_finish_reason: z.string().nullable(),
  usage: Usage.extend({
    prompt_tokens: z.number(),
    completion_tokens: z.number(),
    total_tokens: z.number(),
  }).nullable(),
  status: z.int(),
  headers: Headers,
  raw_response: z.unknown().optional(),
  response_sha256: z.string().optional(),
  wire_body: z.string().optional(),
  wire_sha256: z.string(),
  reconstructed: z.boolean(),
});
export type LlmResponse = z.infer<typeof LlmResponse>;

export const AttemptBrief = Attempt.pick({ attempt: true, role: true, delivery: true }).extend({
  provider: z.string(),
  model: z.string(),
  started_at: z.string(),
  duration_ms: z.number(),
  http_status: z.int().nullable(),
  finish_reason: Reply.shape.finish_reason.nullable(),
  usage: Usage.nullable(),
  list_cost_usd: z.number().nullable(),
  failure: Failure.nullable(),
});
export type AttemptBrief = z.infer<typeof AttemptBrief>;

export const BundleAttempt = AttemptBrief.extend({
  provider_url: z.string(),
  request_headers: Headers,
  request_sha256: z.string(),
  llm_request: LlmRequest.optional().describe("Left out where the bundle already has a request with this hash."),
  llm_response: LlmResponse.nullable().optional().describe("Left out for the attempt that heads the bundle."),
});
export type BundleAttempt = z.infer<typeof BundleAttempt>;

export const ScoreFields = AssistantScores.omit({ kind: true }).partial().extend({
  expected_count: figure,
  actual_count: figure,
  evaluation_score: figure,
  expected_items: items,
  actual_items: items,
  matched_count: figure,
  missed_count: figure,
  extra_count: figure,
  missed_items: items,
  extra_items: items,
  not_in_article: items,
  precision: figure,
  recall: figure,
  f1: figure,
});
export type ScoreFields = z.infer<typeof ScoreFields>;

/** The evidence of one execution. Its labels and scores are those of its day. */
export const Bundle = z.object({
  schema_version: z.literal(BUNDLE_SCHEMA_VERSION),
  bundle_id: z.string(),
  collected_at: z.string(),
  workflow: z.object({
    execution_id: z.string(),
    article_id: z.string(),
    workflow_type: z.enum(["extraction", "assistant"]),
    agent_name: z.string(),
    dataset: z.string(),
    case_id: z.string(),
    run_id: z.int(),
    replicate: z.int(),
    attempt: z.int().nullable().describe("The attempt that llm_request and llm_response show."),
    run_started_at: z.string(),
    run_finished_at: z.string().nullable(),
    versions: z.object({
      app_version: z.string(),
      workflow_version: z.int(),
      agent_prompt_version: z.string().nullable(),
    }),
    evaluation_status: ExecutionStatus,
    ...ScoreFields.shape,
  }),
  llm_request: LlmRequest.nullable(),
  llm_response: LlmResponse.nullable(),
  inputs: z.array(BundleInput),
  extraction_context: z
    .object({
      parsed_result: z.object({ items: z.array(z.unknown()), count: z.int(), has_items: z.boolean() }).nullable(),
      raw_result: z.unknown().optional(),
    })
    .optional(),
  assistant_context: z.object({ output: z.unknown() }).optional(),
  attempts: z.array(BundleAttempt),
  article_metadata: z.object({
    article_id: z.int(),
    title: z.string(),
    canonical_url: z.string().nullable(),
    published_at: z.null(),
    discovered_at: z.null(),
    word_count: z.int(),
  }),
  execution_context: z.object({
    status: ExecutionStatus,
    current_step: z.string(),
    retry_count: z.int(),
    failure_reason: Failure.shape.reason.nullable(),
    error_message: z.string().nullable(),
    skip_reason: z.string().nullable(),
    started_at: z.string().nullable(),
    completed_at: z.string().nullable(),
    duration_seconds: z.number().nullable(),
    infra_failed: z.boolean(),
    infra_failed_reason: z.string().nullable(),
    target: Spend.nullable(),
    judge: Spend.nullable(),
  }),
  config_snapshot: z.object({
    config_version: z.int(),
    config_sha256: z.string(),
    initiated_by: z.string(),
    cmdline_attention_preprocessor_enabled: z.boolean(),
    proc_tree_attention_preprocessor_enabled: z.boolean(),
    agent_models: z.record(z.string(), z.union([z.string(), z.number()])),
    agent_prompts: z.record(z.string(), Prompt),
    agent: Agent.omit({ prompt: true }).nullable(),
    http_target: TargetConfig.nullable(),
  }),
  dataset_snapshot: Dataset.describe("The dataset of the execution's day, with only this case."),
  integrity: z.object({ bundle_sha256: z.string(), warnings: z.array(z.string()) }),
  infra_failed: z.boolean(),
  slim_applied: z.literal(true).optional(),
});
export type Bundle = z.infer<typeof Bundle>;

export function bundleFileName({ workflow, bundle_id }: Pick<Bundle, "workflow" | "bundle_id">): string {
  // A bundle may come from another server, and its words must not choose a folder.
  return `eval_bundle_exec${workflow.execution_id}_${workflow.agent_name}_${bundle_id}.json`.replace(/[^\w.-]/g, "_");
}
