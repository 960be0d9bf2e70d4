import type { Experiment } from "../../shared/experiments/experiment.ts";
import { sum } from "../../shared/numbers.ts";
import { describeFailureRates, describeGate, describeReading } from "../../shared/verdicts/reports/wording.ts";
import { read } from "../client.ts";
import { connect } from "../connection.ts";
import { ExitCode } from "../exit-code.ts";
import type { GlobalOptions } from "../options.ts";
import { print, table } from "../output.ts";
import { dollars, meansText } from "../run-text.ts";

const HEAD = [
  "Dataset",
  "Status",
  "Runs",
  "Executions",
  "Scored",
  "Score",
  "Against baseline",
  "Time",
  "Tokens",
  "Cost",
];

function rowOf(name: string, figures: Experiment["overall"], cases: number): (string | number)[] {
  const { status, run_count, scored_cases, score, failed_executions, totals, baseline } = figures;
  const { delta = null, cases: common } = baseline?.difference ?? {};
  return [
    name,
    failed_executions > 0 ? `${status}, ${failed_executions} failed` : status,
    run_count,
    totals.executions,
    `${scored_cases}/${cases}`,
    score?.toFixed(3) ?? "-",
    delta === null ? "-" : `${delta > 0 ? "+" : ""}${delta.toFixed(3)} over ${common}`,
    totals.time_ms === null ? "unknown" : `${(totals.time_ms / 1000).toFixed(1)} s`,
    totals.tokens?.toLocaleString("en") ?? "unknown",
    dollars(totals.cost_usd),
  ];
}

function detailOf({ dataset, aggregate }: Experiment["datasets"][number]): string[] {
  const judge = aggregate.judge ? [`judge ${dollars(aggregate.judge.list_cost_usd)}`] : [];
  const parts = [...meansText(aggregate), ...judge, ...aggregate.completeness_notes];
  return parts.length > 0 ? [`${dataset}: ${parts.join(", ")}`] : [];
}

function describeBaselineChange(change: Experiment["overall"]["baseline"]): string[] {
  if (!change) return [];
  const { difference: overall, with_failures, failure_rates, gates } = change;
  return [
    ...(failure_rates ? [describeFailureRates(failure_rates)] : []),
    ...gates.map(describeGate),
    `Against the baseline, the total is ${describeReading({ overall, with_failures })}.`,
  ];
}

function experimentText({ datasets, overall, warnings }: Experiment): string {
  const rows = datasets.map((each) => rowOf(each.dataset, each, each.eval_set_total));
  const cases = sum(datasets.map(({ eval_set_total }) => eval_set_total));
  const figures = table(HEAD, [...rows, rowOf("Overall", overall, cases)]);
  return [
    figures,
    ...datasets.flatMap(detailOf),
    ...describeBaselineChange(overall.baseline),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ].join("\n");
}

export async function experiments(options: GlobalOptions, name: string | undefined): Promise<ExitCode> {
  await using connection = await connect(options);
  if (name !== undefined) {
    const experiment = await read(connection.api.experiment.$get({ query: { name } }));
    print(options, experiment, () => experimentText(experiment));
    return ExitCode.done;
  }
  const page = await read(connection.api.experiments.$get({ query: {} }));
  const rows = page.experiments.map((each) => [each.name, each.last_run_at.slice(0, 16).replace("T", " ")]);
  print(options, page, () =>
    rows.length > 0
      ? table(["Experiment", "Last run (UTC)"], rows)
      : "There are no experiments yet; start one with `plumbline run --name NAME`.",
  );
  return ExitCode.done;
}
