import { z } from "zod";
import { agentLabelOf } from "../../../shared/evidence/load.ts";
import { Progress, progressOf } from "../../../shared/history/progress.ts";
import { ResultView, viewOfResult } from "../../../shared/history/result-view.ts";
import { sum } from "../../../shared/numbers.ts";
import { RunView, viewOfRun } from "../../../shared/runs/run.ts";
import { Aggregate, aggregateResults } from "../../../shared/scoring/aggregate.ts";
import { readTool } from "../tool.ts";
import { DatasetName } from "./arguments.ts";
import { isFlawless, RunLabel, Selected, selectRuns } from "./selection.ts";

const Figures = Progress.omit({ status: true });

export const getSubagentEvalStatus = readTool({
  name: "get_subagent_eval_status",
  title: "Follow a run",
  description:
    "A run's progress and figures. Poll it every few seconds until is_complete. Complete means that every execution " +
    "has ended, well or not: a failure is never a score, so check progress.failed before you trust the figures.",
  role: "viewer",
  input: { run: RunLabel, subagent: DatasetName.optional() },
  output: Selected.extend({
    schema_version: z.literal("mcp_subagent_eval_status_v1"),
    is_complete: z.boolean(),
    subagent: z.string().nullable().describe("Null when the label covers several datasets."),
    agent_name: z.string().nullable(),
    ...Figures.shape,
    aggregate: Aggregate.nullable().describe("Null when the label covers several datasets."),
    per_subagent: z.record(z.string(), Figures).optional().describe("When no subagent was named."),
    runs: z.array(RunView),
  }),
  async read({ run, subagent }, { services }) {
    const { selected, runs, datasets } = await selectRuns(services, run, { subagent });
    const only = datasets.length === 1 ? datasets[0] : undefined;
    // One article in two datasets is two cases.
    const pooled = datasets.flatMap(({ dataset, results }) =>
      results.map((result) => ({ ...result, case_id: `${dataset.name} ${result.case_id}` })),
    );
    const byDataset = datasets.map(({ dataset, results }) => [dataset.name, Figures.parse(progressOf(results))]);
    return {
      schema_version: "mcp_subagent_eval_status_v1" as const,
      is_complete: runs.every(({ state }) => state === "finished"),
      ...selected,
      subagent: only?.dataset.name ?? null,
      agent_name: only ? agentLabelOf(only.dataset) : null,
      ...Figures.parse(progressOf(pooled)),
      aggregate: only ? aggregateResults(only.results, only.dataset.cases.length) : null,
      per_subagent: subagent ? undefined : Object.fromEntries(byDataset),
      runs: runs.map(viewOfRun),
    };
  },
});

const Row = ResultView.pick({
  execution_id: true,
  dataset: true,
  case_id: true,
  article_id: true,
  replicate: true,
  status: true,
  stale: true,
  failure_reason: true,
  error_message: true,
  skip_reason: true,
  expected_count: true,
  actual_count: true,
  score: true,
  f1: true,
  missed_items: true,
  extra_items: true,
  checklist: true,
  checklist_explanation: true,
  passed: true,
  correct: true,
  answer_quality: true,
}).extend({ agent_name: z.string() });

export const listEvalResults = readTool({
  name: "list_eval_results",
  title: "List a run's results",
  description:
    "One short row for each execution of a run: its execution_id, scores, and missed and extra items or failed " +
    "checks. Use it to choose what to diagnose. Fields that do not apply to a row are left out.",
  role: "viewer",
  input: {
    run: RunLabel,
    subagent: DatasetName.optional(),
    only_faults: z.boolean().default(false).describe("Leave out executions that got everything right."),
  },
  output: Selected.extend({ total: z.int(), count: z.int(), results: z.array(Row.partial()) }),
  async read({ run, subagent, only_faults }, { services }) {
    const { selected, datasets } = await selectRuns(services, run, { subagent });
    const rows = datasets.flatMap(({ dataset, results }) =>
      results
        .filter((result) => !(only_faults && isFlawless(result)))
        .map((result) => Row.parse({ ...viewOfResult(dataset, result), agent_name: agentLabelOf(dataset) })),
    );
    return {
      ...selected,
      total: sum(datasets.map(({ results }) => results.length)),
      count: rows.length,
      results: rows.map((row) => Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null))),
    };
  },
});
