import type { AssistantCase } from "../datasets/dataset.ts";
import { messageOf } from "../errors.ts";
import type { Spend } from "../scoring/result.ts";
import type { AssistantScores, CheckResult } from "../scoring/scores.ts";
import { JUDGE_PASS_MARK } from "../scoring/scores.ts";
import { type Check, RULE_NAMES, type Rules, TOOL_ERRORS_CHECK } from "./check.ts";
import type { Grade } from "./output.ts";
import { type Observed, RULES } from "./rules.ts";
import { removeStoredReasoning } from "./stored-output.ts";
import { isEmptyOutput } from "./to-output.ts";

type Labels = Pick<AssistantCase, "checks" | "max_tool_errors">;

const NOT_JUDGED: Grade = { score: null, explanation: "The judge has not graded this answer." };

function resultOf(name: string, hint: string | null): CheckResult {
  return { name, passed: hint === null, hint };
}

/** Without `max_tool_errors` the check counts only when it fails: a free pass would lift every wrong answer. */
function checkToolErrors({ tool_calls }: Observed, maxToolErrors: number | undefined): CheckResult[] {
  const budget = maxToolErrors ?? 0;
  const errors = tool_calls.flatMap(({ name, error }) => (error === undefined ? [] : `${name}: ${error}`));
  if (errors.length <= budget) return maxToolErrors === undefined ? [] : [resultOf(TOOL_ERRORS_CHECK, null)];
  const hint = `${errors.length} of the tool calls failed, over the budget of ${budget}. Last: ${errors.at(-1)}`;
  return [resultOf(TOOL_ERRORS_CHECK, hint)];
}

function applyRule<Name extends keyof Rules>(rule: Name, check: Check, observed: Observed): string | null {
  const rules: Partial<Rules> = check;
  const wanted: Rules[Name] | undefined = rules[rule];
  return wanted === undefined ? null : RULES[rule](wanted, observed, check);
}

function runCheck(check: Check, observed: Observed): CheckResult {
  try {
    return resultOf(check.name, RULE_NAMES.flatMap((rule) => applyRule(rule, check, observed) ?? []).at(0) ?? null);
  } catch (error) {
    // A recursive schema can run out of stack on a deeply nested answer.
    return resultOf(check.name, `The check could not be run: ${messageOf(error)}`);
  }
}

/** A verdict follows each check by name, so a target's check never takes a name that is in use. */
function withDistinctNames(checks: readonly CheckResult[]): CheckResult[] {
  const uses = new Map<string, number>();
  return checks.map((check) => {
    const use = (uses.get(check.name) ?? 0) + 1;
    uses.set(check.name, use);
    return use === 1 ? check : { ...check, name: `${check.name} (${use})` };
  });
}

function explain(checks: readonly CheckResult[]): string {
  const failed = checks.filter(({ passed }) => !passed);
  const heading =
    checks.length === 0
      ? "The case has no checks, so the judge decides whether it passed."
      : `${checks.length - failed.length} of ${checks.length} checks passed.`;
  return [heading, ...failed.map(({ name, hint }) => `${name}: ${hint}`)].join("\n");
}

function scoreChecks(
  checks: CheckResult[],
  answerQuality: number | null,
): Pick<AssistantScores, "checks" | "checklist" | "checklist_explanation" | "passed"> {
  const passedCount = checks.filter(({ passed }) => passed).length;
  const hasFailedCheck = passedCount < checks.length;
  // The tool-error check says nothing about the answer, so alone it cannot pass a case.
  const isJudgeOnly = checks.every(({ name }) => name === TOOL_ERRORS_CHECK);
  const passedByJudge = answerQuality === null ? null : Number(answerQuality >= JUDGE_PASS_MARK);
  return {
    checks,
    checklist: checks.length > 0 ? passedCount / checks.length : null,
    checklist_explanation: explain(checks),
    passed: isJudgeOnly && !hasFailedCheck ? passedByJudge : Number(!hasFailedCheck),
  };
}

/** Applies the `max_cost_usd` checks again, to a `spend` at other prices. The other checks keep their results. */
export function rescoreCostChecks({ checks }: Labels, scores: AssistantScores, spend: Spend): AssistantScores {
  const costChecks = checks.filter((check) => check.max_cost_usd !== undefined);
  if (costChecks.length === 0) return scores;
  const observed: Observed = { answer: "", tool_calls: [], sources: [], checks: [], spend };
  const results = new Map(costChecks.map((check) => [check.name, runCheck(check, observed)]));
  const rescored = scores.checks.map((result) => results.get(result.name) ?? result);
  return { ...scores, ...scoreChecks(rescored, scores.answer_quality) };
}

export function scoreAnswer(labels: Labels, stored: Observed, hasJudge: boolean): AssistantScores {
  const observed = removeStoredReasoning(stored);
  // A new reply like this fails as `empty`. A stored one must not pass `answer_lacks` for having no answer.
  const isOnlyReasoning = observed !== stored && isEmptyOutput(observed);
  const declared = new Set(labels.checks.map((check) => check.target_check));
  const checks = withDistinctNames([
    ...checkToolErrors(observed, labels.max_tool_errors),
    ...labels.checks.map((check) =>
      isOnlyReasoning ? resultOf(check.name, "The reply has reasoning but no answer") : runCheck(check, observed),
    ),
    ...observed.checks.filter(({ name }) => !declared.has(name)),
  ]);
  const grade = hasJudge ? (observed.grade ?? NOT_JUDGED) : null;
  return {
    kind: "assistant",
    ...scoreChecks(checks, grade?.score ?? null),
    grading: grade ? (grade.score === null ? "ungraded" : "graded") : "no_judge",
    answer_quality: grade?.score ?? null,
    answer_quality_explanation: grade?.explanation ?? null,
  };
}
