import { isGatewayError } from "../providers/protocols/errors.ts";
import { isTerminal } from "../scoring/result.ts";
import type { Attempt, Execution, TargetCall } from "./execution.ts";

/**
 * Whose failure an unanswered call is: the `case`'s, or an `outage` to retry. `wait` means that calls still to come
 * will tell, and `control` that only sending another case can.
 */
export type Attribution = "case" | "outage" | "wait" | "control";

/** After this many cases in a row go unanswered, waiting for more would only prolong an outage. */
const MAX_UNANSWERED_CASES = 10;

/** Keeps `previous` for any call but a live one to an HTTP target. */
export function describeTargetCall({ exchange, delivery }: Attempt, previous?: TargetCall): TargetCall | undefined {
  const { protocol, response, failure, started_at, duration_ms, is_disconnected } = exchange;
  if (protocol !== "http-target" || delivery !== "live") return previous;
  const sent_at = Date.parse(started_at);
  const times = { ...previous, sent_at, ended_at: sent_at + duration_ms };
  if (response) return { ...times, outcome: isGatewayError(response) ? "unreachable" : "answered" };
  if (is_disconnected) return { ...times, outcome: "disconnected" };
  if (failure?.reason === "timeout") return { ...times, outcome: "timeout" };
  if (failure?.reason === "too_long") return { ...times, outcome: "answered" };
  return { ...times, outcome: "unreachable", unreachable_at: times.ended_at };
}

/** The target took the call and gave no response. */
export function isUnanswered(call: TargetCall | undefined): boolean {
  return call?.outcome === "timeout" || call?.outcome === "disconnected";
}

/** Null when the calls that overlapped a timed-out one do not settle it. */
function attributeTimeout(call: TargetCall, others: TargetCall[]): Attribution | null {
  const durationMs = call.ended_at - call.sent_at;
  const answered = others.filter(({ outcome, ended_at }) => outcome === "answered" && ended_at <= call.ended_at);
  // Calls that left with this one were still being answered late, so it may have timed out in a queue of our making.
  const isLateAnswer = ({ sent_at, ended_at }: TargetCall): boolean =>
    sent_at <= call.sent_at + durationMs / 10 && ended_at >= call.sent_at + durationMs / 2;
  if (answered.some(isLateAnswer)) return "outage";
  return answered.some(({ sent_at }) => sent_at > call.sent_at) ? "case" : null;
}

/** Whether the first call to be answered after `call` followed a timeout at once, and still met no queue. */
function isNextAnswerPrompt(call: TargetCall, others: TargetCall[]): boolean {
  const getDuration = ({ sent_at, ended_at }: TargetCall): number => ended_at - sent_at;
  const answered = others.filter(({ outcome }) => outcome === "answered");
  const [next] = answered.filter(({ ended_at }) => ended_at > call.ended_at).sort((a, b) => a.ended_at - b.ended_at);
  if (!next) return false;
  const marginMs = getDuration(call) / 10;
  const followsTimeout = [call, ...others].some(
    ({ outcome, sent_at, ended_at }) =>
      outcome === "timeout" && sent_at <= next.sent_at && next.sent_at <= ended_at + 2 * marginMs,
  );
  return followsTimeout && getDuration(next) <= marginMs;
}

/** Whether `call` may have timed out behind another case's hang, as it would on a server that takes one call at a time. */
export function mayBeBlocked({ case_id, retry }: Execution, call: TargetCall, neighbours: Execution[]): boolean {
  const others = neighbours.flatMap(({ target_call }) => target_call ?? []);
  const answered = others.filter(({ outcome }) => outcome === "answered");
  const overtakes = ({ sent_at, ended_at }: TargetCall): boolean => sent_at > call.sent_at && ended_at <= call.ended_at;
  if (call.outcome !== "timeout" || answered.some(overtakes) || isNextAnswerPrompt(call, others)) return false;
  // An answer shows that no call sent before it was blocking the server any more.
  const clearedAt = Math.max(...answered.flatMap(({ sent_at, ended_at }) => (ended_at <= call.sent_at ? sent_at : [])));
  // Only each execution's last call is kept, so the call that blocked this one's first attempt may be gone.
  if (retry && retry.since > clearedAt && others.some(({ outcome }) => outcome === "timeout")) return true;
  return neighbours.some(
    ({ case_id: otherId, target_call: other }) =>
      otherId !== case_id &&
      other?.outcome === "timeout" &&
      other.sent_at >= clearedAt &&
      other.sent_at <= call.sent_at,
  );
}

/** Attributes `call`, the unanswered last call of `execution`, from what the run's `neighbours` got from the target. */
export function attributeFailure(execution: Execution, call: TargetCall, neighbours: Execution[]): Attribution {
  const others = neighbours.flatMap(({ target_call }) => target_call ?? []);
  if (others.some(({ unreachable_at = 0 }) => unreachable_at >= call.sent_at)) return "outage";
  const byOverlap = call.outcome === "timeout" && attributeTimeout(call, others);
  if (byOverlap) return byOverlap;

  const lastAnswerAt = Math.max(...others.flatMap(({ outcome, ended_at }) => (outcome === "answered" ? ended_at : [])));
  if (lastAnswerAt > call.ended_at) return "case";
  const unansweredCases = new Set(
    neighbours
      .filter(({ target_call: other }) => other && other.outcome !== "answered" && other.ended_at > lastAnswerAt)
      .map(({ case_id }) => case_id),
  ).add(execution.case_id);
  const hasCallsToCome = neighbours.some(
    (other) => !isTerminal(other) && other.role === "target" && !other.unattributed_failure,
  );
  return hasCallsToCome && unansweredCases.size <= MAX_UNANSWERED_CASES ? "wait" : "control";
}
