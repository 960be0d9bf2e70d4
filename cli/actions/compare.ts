import { read } from "../client.ts";
import { connect } from "../connection.ts";
import { ExitCode } from "../exit-code.ts";
import type { GlobalOptions } from "../options.ts";
import { print } from "../output.ts";
import { checkVerdictOptions, type VerdictOptions, verdictText, writeReports } from "../verdict-output.ts";

interface CompareOptions extends GlobalOptions, VerdictOptions {
  dataset?: string;
}

export async function compare(options: CompareOptions, baseline: string, candidate: string): Promise<ExitCode> {
  checkVerdictOptions(options);
  await using connection = await connect(options);
  const query = { baseline, candidate, dataset: options.dataset, tolerance: options.tolerance };
  const report = { verdict: await read(connection.api.verdict.$get({ query })) };
  writeReports(options, report);
  print(options, report, () => verdictText(report));
  return ExitCode.done;
}
