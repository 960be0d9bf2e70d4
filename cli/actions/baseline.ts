import { basename } from "node:path";
import type { Baseline } from "../../shared/baselines/baseline.ts";
import {
  baselinePath,
  formatBaseline,
  MAX_BASELINE_BYTES,
  parseBaseline,
  unpackBaseline,
} from "../../shared/baselines/file.ts";
import { faultAt, MEGABYTE } from "../../shared/config-files/source.ts";
import { folderReader, writeChanges } from "../../shared/config-files/write.ts";
import { parseInput } from "../../shared/errors.ts";
import { gitCommit } from "../../shared/git.ts";
import { ExperimentName } from "../../shared/runs/launch-request.ts";
import { readPackedBaseline } from "../baseline-file.ts";
import { read } from "../client.ts";
import { connect } from "../connection.ts";
import { ExitCode } from "../exit-code.ts";
import type { GlobalOptions } from "../options.ts";
import { notify, print, table } from "../output.ts";

interface CaptureOptions extends GlobalOptions {
  experimentName: string;
  dataset?: string;
}

/** Keeps the datasets that were not captured, and returns their names. */
function mergeIntoFile(dataDir: string, captured: Baseline): string[] {
  const path = baselinePath(dataDir);
  const before = folderReader(dataDir)(basename(path));
  const earlier = before ? parseBaseline(before).datasets : {};
  const after = formatBaseline({ ...captured, datasets: { ...earlier, ...captured.datasets } });
  if (Buffer.byteLength(after) > MAX_BASELINE_BYTES) {
    throw faultAt(path, `would grow past ${MAX_BASELINE_BYTES / MEGABYTE} MB; capture fewer datasets or replicates`);
  }
  writeChanges(dataDir, [{ path: basename(path), before: before?.text, after }]);
  return Object.keys(earlier).filter((name) => !Object.hasOwn(captured.datasets, name));
}

export async function capture(options: CaptureOptions): Promise<ExitCode> {
  const experiment = parseInput(ExperimentName, options.experimentName, "--experiment-name");
  await using connection = await connect(options);
  const query = { experiment, dataset: options.dataset, git_commit: (await gitCommit(process.cwd())) ?? undefined };
  const { baseline: packed, warnings } = await read(connection.api.baseline.capture.$get({ query }));
  const captured = unpackBaseline(packed);
  const kept = mergeIntoFile(options.data, captured);
  for (const warning of warnings) notify(`warning: ${warning}`);

  const path = baselinePath(options.data);
  const datasets = Object.entries(captured.datasets).map(([dataset, { provider, model, cases, totals }]) => ({
    dataset,
    model: `${provider}/${model}`,
    cases: cases.length,
    executions: totals.executions,
  }));
  print(options, { path, datasets, kept, warnings }, () =>
    [
      table(["Dataset", "Model", "Cases", "Executions"], datasets.map(Object.values)),
      ...(kept.length > 0 ? [`Kept as they were: ${kept.join(", ")}`] : []),
      `Wrote ${path}. Commit it with the change that earned it.`,
    ].join("\n"),
  );
  return ExitCode.done;
}

export async function importFile(options: GlobalOptions): Promise<ExitCode> {
  const path = baselinePath(options.data);
  const baseline = readPackedBaseline(path);
  await using connection = await connect(options);
  const imported = await read(connection.api.baseline.$put({ json: { baseline } }));
  print(options, { path, ...imported }, () => `The baseline is now ${path}: ${imported.datasets.join(", ")}`);
  return ExitCode.done;
}
