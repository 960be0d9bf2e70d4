import type { ResultView } from "../shared/history/result-view.ts";
import type { RunView } from "../shared/runs/run.ts";
import type { Aggregate } from "../shared/scoring/aggregate.ts";
import { type Api, read } from "./client.ts";
import { ExitCode } from "./exit-code.ts";

export type RunAggregate = Aggregate & {
  run_id: number;
  dataset: string;
  subagent: string;
  config_version: number;
  eval_set_total: number;
};

/** What `run --json` prints. */
export interface RunReport {
  runs: RunView[];
  aggregates: RunAggregate[];
  results: ResultView[];
}

/** `asLaunched` scores against the labels of the launch, on which a gate decides. */
export async function fetchReport(api: Api, runs: RunView[], { asLaunched = false } = {}): Promise<RunReport> {
  const report: RunReport = { runs, aggregates: [], results: [] };
  for (const { id, dataset, config_version } of runs) {
    let after: number | undefined;
    do {
      const page = await read(
        api.runs[":id"].results.$get({ param: { id: String(id) }, query: { after, as_launched: String(asLaunched) } }),
      );
      if (page.aggregate)
        report.aggregates.push({ run_id: id, dataset, subagent: dataset, config_version, ...page.aggregate });
      report.results.push(...page.results);
      after = page.next_after ?? undefined;
    } while (after);
  }
  return report;
}

export function exitCodeOf({ results }: RunReport): ExitCode {
  return results.some(({ status }) => status === "failed") ? ExitCode.executionFailed : ExitCode.done;
}
