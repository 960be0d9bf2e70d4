import type { ResultView } from "../shared/history/result-view.ts";
import type { RunPlan } from "../shared/runs/plan.ts";
import type { RunView } from "../shared/runs/run.ts";
import type { Aggregate } from "../shared/scoring/aggregate.ts";
import { JUDGE_PASS_MARK } from "../shared/scoring/scores.ts";
import { table } from "./output.ts";
import type { RunAggregate, RunReport } from "./run-report.ts";

const MAX_TABLE_ROWS = 200;
const MAX_TITLE_CHARACTERS = 48;
const MAX_FAILURES_SHOWN = 5;

function fixed(value: number | null): string {
  return value === null ? "-" : value.toFixed(2);
}

export function dollars(value: number | null | undefined): string {
  return typeof value === "number" ? `$${value.toFixed(value > 0 && value < 1 ? 4 : 2)}` : "unknown";
}

function caseName({ url, title, case_id, replicate }: ResultView, hasReplicates: boolean): string {
  const name = (url ? title || url : case_id).replace(/\s+/g, " ");
  const short = name.length > MAX_TITLE_CHARACTERS ? `${name.slice(0, MAX_TITLE_CHARACTERS - 1)}…` : name;
  return hasReplicates ? `${short} #${replicate}` : short;
}

function describeAnswer({ checks, correct, answer_quality, answer_quality_explanation }: ResultView): string {
  const failedNames = (checks ?? []).filter(({ passed }) => !passed).map(({ name }) => name);
  if (answer_quality !== null && answer_quality < JUDGE_PASS_MARK) failedNames.push("judge");
  if (failedNames.length > 0) return `✗ ${failedNames.join(", ")}`;
  const isUngraded = answer_quality === null && answer_quality_explanation !== null;
  return correct ? `✓${isUngraded ? " checks, ungraded" : ""}` : "ungraded";
}

/** The count's badge, and beside it the items that are wrong. */
function describeExtraction({ badge, score, missed_count, extra_count }: ResultView): string {
  const countBadge = badge === "exact" ? "✓" : badge === "over_2" ? "±3+" : `±${Math.abs(score ?? 0)}`;
  const wrongItems = [missed_count && `${missed_count} missed`, extra_count && `${extra_count} extra`].filter(Boolean);
  return wrongItems.length > 0 ? `${countBadge} count, ✗ items: ${wrongItems.join(", ")}` : countBadge;
}

function outcome(result: ResultView): string {
  if (result.status === "failed") return `failed: ${result.failure_reason}`;
  if (result.status !== "completed") return result.status;
  if (result.stale) return "stale";
  const description = result.checks ? describeAnswer(result) : describeExtraction(result);
  return `${description}${result.reused ? " reused" : ""}`;
}

function resultsTable(results: ResultView[]): string {
  const hasReplicates = results.some(({ replicate }) => replicate > 1);
  const isExtraction = results.some(({ url }) => url !== null);
  const head = isExtraction ? ["Expected", "Actual", "Delta", "Precision", "Recall", "F1"] : ["Checklist", "Quality"];
  const rows = results.slice(0, MAX_TABLE_ROWS).map((result) => {
    const { expected_count, actual_count, score, precision, recall, f1 } = result;
    const counts = [expected_count ?? "-", actual_count ?? "-", score && score > 0 ? `+${score}` : (score ?? "-")];
    const scores = isExtraction
      ? [...counts, ...[precision, recall, f1].map(fixed)]
      : [result.checklist, result.answer_quality].map(fixed);
    return [result.execution_id, caseName(result, hasReplicates), ...scores, outcome(result)];
  });
  const rest = results.length - rows.length;
  return table(["Id", "Case", ...head, "Result"], rows) + (rest > 0 ? `\n${rest} more; --json prints them all` : "");
}

/** The means that this kind of dataset has. */
export function meansText(aggregate: Aggregate): string[] {
  const means = {
    MAE: aggregate.raw_mae,
    precision: aggregate.mean_precision,
    recall: aggregate.mean_recall,
    F1: aggregate.mean_f1,
    checklist: aggregate.mean_checklist,
    passed: aggregate.mean_passed,
    // It differs from `passed` only where the judge failed an answer that passed its checks.
    "passed with the judge":
      aggregate.mean_passed === null || aggregate.mean_correct === aggregate.mean_passed
        ? null
        : aggregate.mean_correct,
    "answer quality": aggregate.mean_answer_quality,
  };
  return Object.entries(means).flatMap(([name, value]) => (value === null ? [] : [`${name} ${fixed(value)}`]));
}

function figures(aggregate: RunAggregate): string {
  const parts = [
    ...meansText(aggregate),
    `${aggregate.coverage.cases.scored}/${aggregate.eval_set_total} cases scored`,
    `cost ${dollars(aggregate.target.billed_cost_usd)}`,
    ...(aggregate.judge ? [`judge ${dollars(aggregate.judge.billed_cost_usd)}`] : []),
  ];
  return [parts.join(", "), ...aggregate.completeness_notes.map((note) => `Incomplete. ${note}`)].join("\n");
}

function problems(run: RunView, results: ResultView[], isGated: boolean): string[] {
  const messages = results.flatMap(({ failure_reason, error_message, warnings }) => [
    ...(failure_reason && error_message !== run.halt?.message ? [`${failure_reason}: ${error_message}`] : []),
    ...warnings.map((warning) => `warning: ${warning}`),
  ]);
  const counted = [...Map.groupBy(messages, (message) => message)].slice(0, MAX_FAILURES_SHOWN);
  const isResumable = results.some(({ failure_kind }) => failure_kind === "infrastructure");
  // A gate's decision is final, so resuming its run would not change it.
  const retry = isGated ? "run the gate again" : `plumbline resume ${run.id}`;
  return [
    ...(run.halt ? [`The run stopped (${run.halt.reason}): ${run.halt.message}`] : []),
    ...counted.map(([message, { length }]) => `${length} x ${message}`),
    ...(isResumable ? [`To retry what is missing: ${retry}`] : []),
  ];
}

export function reportText({ runs, aggregates, results }: RunReport, isGated = false): string {
  const byRun = Map.groupBy(results, ({ run_id }) => run_id);
  const sections = runs.map((run) => {
    const own = byRun.get(run.id) ?? [];
    return [
      `${run.dataset}: run ${run.id}, config ${run.label}, ${run.provider}/${run.model}`,
      resultsTable(own),
      ...aggregates.filter(({ run_id }) => run_id === run.id).map(figures),
      ...problems(run, own, isGated),
    ].join("\n");
  });
  return sections.join("\n\n");
}

export function planText(plans: RunPlan[]): string {
  const rows = plans.map(({ dataset, config_version, provider, model, total_executions, estimate }) => [
    dataset,
    config_version === null ? "new" : `v${config_version}`,
    `${provider}/${model}`,
    total_executions,
    estimate ? (estimate.input_tokens + estimate.output_tokens).toLocaleString("en") : "-",
    dollars(estimate?.cost_usd),
    typeof estimate?.duration_seconds === "number" ? `${Math.ceil(estimate.duration_seconds)} s` : "unknown",
  ]);
  const head = ["Dataset", "Config", "Model", "Executions", "Est. tokens", "Est. cost", "Est. time"];
  return [table(head, rows), ...new Set(plans.map(({ billing }) => billing))].join("\n");
}

export function runsText(runs: RunView[]): string {
  if (runs.length === 0) return "There are no runs yet; start one with `plumbline run`.";
  const rows = runs.map((run) => [
    run.id,
    run.dataset,
    run.label,
    `${run.provider}/${run.model}`,
    run.experiment ?? "",
    run.halt ? `stopped: ${run.halt.reason}` : `${run.state}, ${run.progress}/${run.total}`,
    run.created_at.slice(0, 16).replace("T", " "),
  ]);
  return table(["Run", "Dataset", "Config", "Model", "Experiment", "State", "Launched (UTC)"], rows);
}
