import type { Check } from "../assistant/check.ts";
import { clip, oneLine } from "../assistant/excerpt.ts";
import { unique } from "../collections.ts";
import type { AssistantScores, Scores } from "../scoring/scores.ts";
import { createPhraseFinder } from "../text/phrase-search.ts";
import { GEN_AI, tokensOf } from "./span.ts";
import type { Signature } from "./trace.ts";
import type { PlacedSpan } from "./waterfall.ts";

const LOOP_LENGTH = 3;
const POOR_QUALITY = 0.5;
const ERROR_CHARS = 300;
const RETRIEVES = /search|retriev|look_?up|find|query|fetch|read|doc|knowledge/i;

/** An HTTP target's answer, and what lay behind it. */
interface Answered {
  call: PlacedSpan;
  tools: PlacedSpan[];
  retrievals: PlacedSpan[];
  failedChecks: Check[];
  scores: AssistantScores;
}

function flag(kind: Signature["kind"], { span_id }: PlacedSpan, message: string): Signature[] {
  return [{ kind, message, span_id }];
}

function toolOf(span: PlacedSpan): string {
  return `${span.attributes[GEN_AI.toolName] ?? span.name}`;
}

function isTool({ operation }: PlacedSpan): boolean {
  return operation === "execute_tool";
}

function lastError(spans: readonly PlacedSpan[]): string {
  const error = spans.findLast((span) => span.error)?.error;
  return error ? ` Last error: ${oneLine(clip(error, ERROR_CHARS))}` : "";
}

function toolChoice({ call, tools, failedChecks, scores }: Answered): Signature[] {
  const called = unique(tools.map(toolOf));
  const expected = unique(failedChecks.flatMap((check) => check.tool_called ?? check.tool_order ?? []));
  const missing = expected.filter((tool) => !called.includes(tool)).join(", ");
  if (called.length > 0) {
    return missing
      ? flag("wrong_tool", call, `Expected ${missing}, but it called ${clip(called.join(", "), ERROR_CHARS)}.`)
      : [];
  }
  if (scores.passed !== 0 && (scores.answer_quality ?? 1) >= POOR_QUALITY) return [];
  const advice = "See whether the prompt and the tool list gave the model what it needed.";
  return flag("no_tool_called", call, `No tool was called${missing && `; expected ${missing}`}. ${advice}`);
}

/** The topic is what the case's failed checks look for in the answer. */
function retrievalGap({ call, retrievals, failedChecks }: Answered): Signature[] {
  const retrieved = [...retrievals, call].flatMap(({ attributes }) =>
    [attributes[GEN_AI.toolResult], attributes[GEN_AI.documents]].flatMap((value) => value ?? []),
  );
  const last = retrievals.at(-1);
  if (!last?.attributes[GEN_AI.toolResult] && !last?.attributes[GEN_AI.documents]) return [];
  const finders = retrieved.flatMap((value) => unique(textsIn(`${value}`))).map(createPhraseFinder);
  const isAbsent = (phrase: string): boolean => !finders.some((findPhrase) => findPhrase(phrase));
  const absent = failedChecks.flatMap(({ answer_contains = [], answer_contains_any = [] }) => [
    ...[answer_contains].flat().filter(isAbsent),
    ...(answer_contains_any.every(isAbsent) ? answer_contains_any : []),
  ]);
  if (absent.length === 0) return [];
  const topics = unique(absent)
    .map((phrase) => `"${phrase}"`)
    .join(", ");
  return flag(
    "retrieval_gap",
    last,
    `Nothing retrieved mentions ${topics}: look at the knowledge base or the search, not the model.`,
  );
}

/** JSON escapes would hide a phrase that holds a quote or a backslash, or spans two lines. */
function textsIn(json: string): string[] {
  return [json, json.replace(/\\[nrt]/g, " ").replace(/\\(.)/g, "$1")];
}

function longestStreak(spans: readonly PlacedSpan[], keyOf: (span: PlacedSpan) => string | null): PlacedSpan[] {
  let longest: PlacedSpan[] = [];
  let streak: PlacedSpan[] = [];
  let previous: string | null = null;
  for (const span of spans) {
    const key = keyOf(span);
    if (key !== previous) streak = [];
    if (key !== null) streak.push(span);
    if (streak.length >= longest.length) longest = streak;
    previous = key;
  }
  return longest;
}

function toolTrouble(tools: readonly PlacedSpan[]): Signature[] {
  const failing = longestStreak(tools, (span) => (span.error ? toolOf(span) : null));
  const repeating = longestStreak(tools, (span) => {
    const given = span.attributes[GEN_AI.toolArguments];
    return given === undefined ? null : `${toolOf(span)} ${given}`;
  });
  const [failed, repeated] = [failing.at(-1), repeating.at(-1)];
  // A loop that gets through on its third try has failed twice.
  if (failed && failing.length >= LOOP_LENGTH - 1) {
    return flag(
      "retry_loop",
      failed,
      `${toolOf(failed)} failed ${failing.length} times in a row.${lastError(failing)}`,
    );
  }
  if (repeated && repeating.length >= LOOP_LENGTH) {
    const message = `${toolOf(repeated)} was called ${repeating.length} times in a row with the same arguments.`;
    return flag("retry_loop", repeated, message + lastError(repeating));
  }
  return failed ? flag("tool_error", failed, `${toolOf(failed)} failed.${lastError(failing)}`) : [];
}

/** The target's own model calls with no tool between them, or our retries of one call. */
function callLoop(spans: readonly PlacedSpan[]): Signature[] {
  // A tool call without timing may have come between any two of the target's model calls.
  const isOrdered = spans.filter(isTool).every(({ duration_ms }) => duration_ms !== null);
  const steps = spans.filter((span) => span.depth === 1 || (isOrdered && span.operation === "chat") || isTool(span));
  const streak = longestStreak(steps, (span) => (isTool(span) ? null : `${span.role} ${span.parent_span_id}`));
  const last = streak.at(-1);
  if (!last || streak.length < LOOP_LENGTH) return [];
  const upToLast = spans.slice(0, spans.indexOf(last) + 1).filter(({ depth }) => depth >= last.depth);
  return flag("retry_loop", last, `${streak.length} ${last.operation} spans in a row.${lastError(upToLast)}`);
}

/** Only where there are several to choose between. */
function largest(
  spans: readonly PlacedSpan[],
  measure: (span: PlacedSpan) => number | null,
): [PlacedSpan, number] | null {
  const measured = spans.flatMap((span): [PlacedSpan, number][] => {
    const size = measure(span);
    return size ? [[span, size]] : [];
  });
  return measured.length > 1 ? measured.reduce((most, next) => (next[1] > most[1] ? next : most)) : null;
}

/** Among the target's innermost spans: a parent would always win, and the judge is not under test. */
function heaviest(spans: readonly PlacedSpan[]): Signature[] {
  const leaves = spans.filter(({ role, depth }, index) => role === "target" && (spans[index + 1]?.depth ?? 0) <= depth);
  const slowest = largest(leaves, (span) => span.duration_ms);
  const chats = spans.filter(({ role, operation }) => role === "target" && operation === "chat");
  const costliest = largest(chats, (span) => {
    const { input_tokens, output_tokens } = tokensOf(span);
    return (input_tokens ?? 0) + (output_tokens ?? 0);
  });
  return [
    ...(slowest ? flag("slowest", slowest[0], `${slowest[0].name} took longest: ${Math.round(slowest[1])} ms.`) : []),
    ...(costliest
      ? flag(
          "costliest",
          costliest[0],
          `${costliest[0].name} used the most tokens of ${chats.length} model calls: ${costliest[1]}.`,
        )
      : []),
  ];
}

/** The patterns that most often explain a poor result, in the order in which to look at them. */
export function findSignatures(
  spans: readonly PlacedSpan[],
  checks: readonly Check[],
  scores: Scores | null,
): Signature[] {
  const tools = spans.filter(isTool);
  const general = [...toolTrouble(tools), ...callLoop(spans), ...heaviest(spans)];
  const call = spans.findLast(({ depth, operation }) => depth === 1 && operation === "invoke_agent");
  if (!call || scores?.kind !== "assistant") return general;
  const failed = new Set(scores.checks.filter(({ passed }) => !passed).map(({ name }) => name));
  const retrievals = spans.filter(
    (span) => span.operation === "retrieval" || (isTool(span) && RETRIEVES.test(toolOf(span))),
  );
  const answered = { call, tools, retrievals, failedChecks: checks.filter(({ name }) => failed.has(name)), scores };
  return [...toolChoice(answered), ...retrievalGap(answered), ...general];
}
