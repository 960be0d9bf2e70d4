import { z } from "zod";
import { articleIdOf } from "../catalog/lookup.ts";
import type { Dataset } from "../datasets/dataset.ts";
import { sumIfKnown } from "../numbers.ts";
import { findCase } from "../pipelines/index.ts";
import { badgeOf } from "../scoring/badge.ts";
import { scoresOf } from "../scoring/coverage.ts";
import { FailureReason, isModelFailure } from "../scoring/failure.ts";
import { METRICS } from "../scoring/metrics.ts";
import { type Result, Spend } from "../scoring/result.ts";
import { CheckResult } from "../scoring/scores.ts";

const figure = z.number().nullable();
const items = z.array(z.string()).nullable();

/** A result as clients see it: one flat row for both kinds of dataset, where whatever was not scored is null. */
export const ResultView = z.object({
  id: z.int(),
  execution_id: z.int(),
  run_id: z.int(),
  dataset: z.string(),
  subagent_name: z.string(),
  case_id: z.string(),
  url: z.string().nullable(),
  title: z.string(),
  article_id: z.int(),
  replicate: z.int(),
  config_version: z.int(),
  workflow_config_id: z.int(),
  status: z.enum(["pending", "completed", "failed", "skipped"]),
  running: z.boolean(),
  failure_reason: FailureReason.nullable(),
  failure_kind: z.enum(["model", "infrastructure"]).nullable(),
  error_message: z.string().nullable(),
  skip_reason: z.string().nullable(),
  throttled: z.boolean(),
  quota_exceeded: z.boolean(),
  context_length_exceeded: z.boolean(),
  infra_not_ready: z.boolean(),
  stale: z.boolean(),
  reused: z.boolean(),
  attempts: z.int(),
  warnings: z.array(z.string()),
  expected_count: figure,
  actual_count: figure,
  score: figure.describe("Actual minus expected count."),
  badge: z.enum(["exact", "within_2", "over_2"]).nullable(),
  precision: figure,
  recall: figure,
  f1: figure,
  matched_count: figure,
  missed_count: figure,
  extra_count: figure,
  expected_items: items,
  actual_items: items,
  missed_items: items,
  extra_items: items,
  not_in_article: items,
  checklist: figure,
  checklist_explanation: z.string().nullable(),
  checks: z.array(CheckResult).nullable(),
  passed: figure,
  correct: z
    .boolean()
    .nullable()
    .describe("The count and every item are right, or the checks and the judge all passed. Null when unscored."),
  answer_quality: figure,
  answer_quality_explanation: z.string().nullable(),
  usage: Spend.shape.usage,
  cost_usd: figure.describe("As billed, for the target and the judge. Null when unknown."),
  latency_ms: figure,
  target: Spend.nullable(),
  judge: Spend.nullable(),
  created_at: z.iso.datetime(),
  completed_at: z.iso.datetime().nullable(),
});
export type ResultView = z.infer<typeof ResultView>;

export function viewOfResult(dataset: Dataset, result: Result): ResultView {
  const { execution_id, run_id, case_id, replicate, config_version, status, failure, target, judge } = result;
  const entry = findCase(dataset, case_id);
  const labels = entry && "expected_count" in entry ? entry : undefined;
  const scores = scoresOf(result);
  const counts = scores?.kind === "extraction" ? scores : undefined;
  const graded = scores?.kind === "assistant" ? scores : undefined;
  const correctness = scores && METRICS.correct(scores);
  const spends = [target, judge].filter((spend) => spend !== null);
  return {
    id: execution_id,
    execution_id,
    run_id,
    dataset: dataset.name,
    subagent_name: dataset.name,
    case_id,
    url: dataset.kind === "extraction" ? case_id : null,
    title: entry?.title ?? case_id,
    article_id: articleIdOf(case_id),
    replicate,
    config_version,
    workflow_config_id: config_version,
    status: status === "running" ? "pending" : status,
    running: status === "running",
    failure_reason: failure?.reason ?? null,
    failure_kind: failure && (isModelFailure(failure) ? "model" : "infrastructure"),
    error_message: failure?.message ?? null,
    skip_reason: result.skip_reason,
    throttled: failure?.reason === "throttled",
    quota_exceeded: failure?.reason === "quota_exceeded",
    context_length_exceeded: failure?.reason === "too_long",
    infra_not_ready: failure?.reason === "not_ready",
    stale: result.stale,
    reused: result.reused,
    attempts: result.attempts,
    warnings: result.warnings,
    expected_count: labels?.expected_count ?? null,
    actual_count: counts?.actual_count ?? null,
    score: counts?.delta ?? null,
    badge: counts ? badgeOf(counts.delta) : null,
    precision: counts?.items?.precision ?? null,
    recall: counts?.items?.recall ?? null,
    f1: counts?.items?.f1 ?? null,
    matched_count: counts?.items?.matched.length ?? null,
    missed_count: counts?.items?.missed.length ?? null,
    extra_count: counts?.items?.extra.length ?? null,
    expected_items: labels?.expected_items ?? null,
    actual_items: counts?.actual_items ?? null,
    missed_items: counts?.items?.missed ?? null,
    extra_items: counts?.items?.extra ?? null,
    not_in_article: counts?.not_in_article ?? null,
    checklist: graded?.checklist ?? null,
    checklist_explanation: graded?.checklist_explanation ?? null,
    checks: graded?.checks ?? null,
    passed: graded?.passed ?? null,
    correct: correctness === null ? null : correctness === 1,
    answer_quality: graded?.answer_quality ?? null,
    answer_quality_explanation: graded?.answer_quality_explanation ?? null,
    usage: target?.usage ?? null,
    cost_usd: spends.length > 0 ? sumIfKnown(spends.map((spend) => spend.billed_cost_usd)) : null,
    latency_ms: target?.latency_ms ?? null,
    target,
    judge,
    created_at: result.created_at,
    completed_at: result.completed_at,
  };
}
