import type { FailureReason } from "../../shared/scoring/failure.ts";
import type { Result, Spend } from "../../shared/scoring/result.ts";

let lastId = 0;

export function result(case_id: string, fields: Partial<Result> = {}): Result {
  lastId += 1;
  return {
    execution_id: lastId,
    run_id: 1,
    config_version: 1,
    case_id,
    replicate: 1,
    status: "completed",
    failure: null,
    skip_reason: null,
    scores: null,
    stale: false,
    reused: false,
    attempts: 1,
    warnings: [],
    target: null,
    judge: null,
    created_at: "2026-01-01T00:00:00.000Z",
    completed_at: null,
    ...fields,
  };
}

export function counted(caseId: string, expected_count: number, actual_count: number): Result {
  const counts = { expected_count, actual_count, delta: actual_count - expected_count };
  return result(caseId, {
    scores: { kind: "extraction", ...counts, actual_items: [], not_in_article: [], items: null },
  });
}

export function extracted(caseId: string, labels: string[], actual_items: string[]): Result {
  const matched = labels.filter((label) => actual_items.includes(label));
  const items = {
    matched,
    missed: labels.filter((label) => !matched.includes(label)),
    extra: actual_items.filter((item) => !matched.includes(item)),
    acceptable: [],
    precision: actual_items.length ? matched.length / actual_items.length : Number(labels.length === 0),
    recall: labels.length ? matched.length / labels.length : 1,
    f1: labels.length + actual_items.length ? (2 * matched.length) / (labels.length + actual_items.length) : 1,
  };
  const counts = { expected_count: labels.length, actual_count: actual_items.length };
  const delta = counts.actual_count - counts.expected_count;
  return result(caseId, { scores: { kind: "extraction", ...counts, delta, actual_items, not_in_article: [], items } });
}

/** Without `quality` the dataset has no judge; null is a judge that gave no score. */
export function answered(caseId: string, passes: boolean | Record<string, boolean>, quality?: number | null): Result {
  const named = Object.entries(typeof passes === "boolean" ? { works: passes } : passes);
  const checks = named.map(([name, passed]) => ({ name, passed, hint: null }));
  const checklist = checks.filter((check) => check.passed).length / checks.length;
  const withJudge = quality === null ? "ungraded" : "graded";
  return result(caseId, {
    scores: {
      kind: "assistant",
      checks,
      checklist,
      checklist_explanation: "",
      passed: Number(checklist === 1),
      grading: quality === undefined ? "no_judge" : withJudge,
      answer_quality: quality ?? null,
      answer_quality_explanation: null,
    },
  });
}

export function failed(caseId: string, reason: FailureReason): Result {
  return result(caseId, { status: "failed", failure: { reason, message: reason } });
}

export function skipped(caseId: string): Result {
  return result(caseId, { status: "skipped", skip_reason: "no index" });
}

export function spend(list_cost_usd: number | null, latency_ms: number | null = null, fields: Partial<Spend> = {}) {
  const usage = {
    input_tokens: 100,
    output_tokens: 10,
    cache_read_tokens: 0,
    cache_write_tokens: 0,
    reasoning_tokens: 0,
  };
  return { usage, list_cost_usd, billed_cost_usd: list_cost_usd, latency_ms, ...fields };
}
