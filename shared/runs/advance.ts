import { costOf } from "../models/cost.ts";
import { retryDelayMs } from "../pacing/retry.ts";
import { fingerprintsOf, pipelineOf } from "../pipelines/index.ts";
import { type Failure, isModelFailure, isTransient } from "../scoring/failure.ts";
import type { Spend } from "../scoring/result.ts";
import { describeTargetCall, isUnanswered } from "./attribution.ts";
import type { NextCall } from "./context.ts";
import { type Attempt, BILLED_SHARE, type Execution } from "./execution.ts";

export const INPUT_CUT_WARNING = "The input may have been cut";

/** A rate limit lifts by itself, so it is worth a longer wait than a fault. */
const THROTTLED_DEADLINE_FACTOR = 5;
/** One slow timeout can use up the whole deadline, and still deserves another try. */
const FEWEST_FAILURES = 3;
const MIN_CONTEXT_TOKENS = 500;
/** A server keeps a few tokens of its context for the chat template. */
const CONTEXT_MARGIN_TOKENS = 8;
/** Leaves room for the error of estimating four characters a token. */
const CUT_INPUT_SHARE = 0.7;

function ended(execution: Execution, fields: Partial<Execution>): Execution {
  return { ...execution, retry: null, held_until: 0, completed_at: new Date().toISOString(), ...fields };
}

export function failed(execution: Execution, failure: Failure): Execution {
  return ended(execution, { status: "failed", failure });
}

function spendOf({ exchange, price, delivery }: Attempt, reported?: Pick<Spend, "usage" | "list_cost_usd">): Spend {
  const usage = exchange.reply?.usage ?? null;
  const spend = reported ?? { usage, list_cost_usd: costOf(usage, price) };
  const share = BILLED_SHARE[delivery];
  return {
    ...spend,
    billed_cost_usd: share === 0 ? 0 : spend.list_cost_usd && spend.list_cost_usd * share,
    latency_ms: exchange.duration_ms > 0 && delivery !== "batched" ? exchange.duration_ms : null,
  };
}

/** Some local servers drop the part of a prompt that does not fit, and the token count is the only sign. */
function countSeenTokens({ exchange }: Attempt): number | undefined {
  return (exchange.protocol === "openai-compatible" && exchange.reply?.usage?.input_tokens) || undefined;
}

/** A count that is far too low and is also a context size, a power of two, leaves no doubt. */
function detectCutInput(attempt: Attempt, { inputTokens }: NextCall): Failure | null {
  const seen = countSeenTokens(attempt);
  if (!seen || seen < MIN_CONTEXT_TOKENS || seen > CUT_INPUT_SHARE * inputTokens) return null;
  if (Math.abs(seen - 2 ** Math.round(Math.log2(seen))) > CONTEXT_MARGIN_TOKENS) return null;
  const message = `The server read only ${seen} of about ${inputTokens} input tokens; raise its context size`;
  return { reason: "too_long", message };
}

function cutWarnings(attempt: Attempt, { inputTokens }: NextCall): string[] {
  const seen = countSeenTokens(attempt);
  if (!seen || seen >= inputTokens / 2) return [];
  return [`${INPUT_CUT_WARNING}: the server counted ${seen} tokens of about ${inputTokens}. Raise its context size.`];
}

/** The execution after an infrastructure failure: waiting for a retry, or failed once `deadlineSeconds` have passed. */
export function scheduleRetry(
  execution: Execution,
  failure: Failure,
  deadlineSeconds: number,
  retryAfterMs: number | null = null,
): Execution {
  if (!isTransient(failure)) return failed(execution, failure);
  const now = Date.now();
  const retry = { since: execution.retry?.since ?? now, failures: (execution.retry?.failures ?? 0) + 1 };
  const dueAt = now + retryDelayMs(retry.failures, retryAfterMs, Math.random);
  const retryTimeoutMs = deadlineSeconds * 1000 * (failure.reason === "throttled" ? THROTTLED_DEADLINE_FACTOR : 1);
  const isRetryExhausted =
    (retryAfterMs ?? 0) > retryTimeoutMs || (dueAt > retry.since + retryTimeoutMs && retry.failures >= FEWEST_FAILURES);
  if (!isRetryExhausted) return { ...execution, status: "pending", retry, held_until: dueAt };
  return failed(execution, { ...failure, message: `${failure.message} (gave up after ${retry.failures} attempts)` });
}

/** The execution as it stands after one more attempt: ended, or waiting for a retry or for its judge. */
export function advance(before: Execution, attempt: Attempt, call: NextCall, retryDeadlineSeconds: number): Execution {
  const { exchange } = attempt;
  const { dataset, subject, steps, step } = call;
  const attempted = {
    ...before,
    ...fingerprintsOf(dataset, subject.case),
    attempts: attempt.attempt,
    target_call: describeTargetCall(attempt, before.target_call),
  };
  if (exchange.failure && !isModelFailure(exchange.failure)) {
    if (before.role === "target" && isUnanswered(attempted.target_call)) {
      return { ...attempted, status: "pending", unattributed_failure: exchange.failure, held_until: Date.now() };
    }
    return scheduleRetry(attempted, exchange.failure, retryDeadlineSeconds, exchange.rate.retry_after_ms);
  }

  const outcome = step.read({ ...exchange, failure: detectCutInput(attempt, call) ?? exchange.failure }, before.output);
  const execution: Execution = {
    ...attempted,
    [before.role]: exchange.reply ? spendOf(attempt, outcome.spend) : null,
    reused: before.reused || attempt.delivery === "reused",
    warnings: [...before.warnings, ...cutWarnings(attempt, call)],
  };
  if ("failure" in outcome) return failed(execution, outcome.failure);
  if ("skipped" in outcome) return ended(execution, { status: "skipped", skip_reason: outcome.skipped });

  const answered: Execution = {
    ...execution,
    output: outcome.output,
    warnings: [...execution.warnings, ...(outcome.warnings ?? [])],
    replies: [...before.replies, { request_hash: attempt.request_hash, attempt: attempt.attempt }],
  };
  if (before.role === "target" && steps.judge) {
    return { ...answered, status: "pending", role: "judge", retry: null, held_until: Date.now() };
  }
  const scores = pipelineOf(dataset).score(dataset, subject, answered.output, answered.target);
  return ended(answered, { status: "completed", scores });
}
