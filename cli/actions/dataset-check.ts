import { existsSync } from "node:fs";
import { localStateDir } from "../../infra/local/server-record.ts";
import type { Catalog } from "../../shared/config/catalog.ts";
import { putArticles } from "../../shared/config-files/edit-articles.ts";
import { inspectConfig, type LoadedConfig, loadConfig } from "../../shared/config-files/load.ts";
import { folderReader } from "../../shared/config-files/write.ts";
import { findSuggestions, suggestedRecords } from "../../shared/datasets/suggestions.ts";
import { auditLabels } from "../../shared/extraction/audit.ts";
import type { Finding, Suggestion } from "../../shared/extraction/finding.ts";
import { sum } from "../../shared/numbers.ts";
import { ExitCode } from "../exit-code.ts";
import { folderOptions, type GlobalOptions } from "../options.ts";
import { print } from "../output.ts";
import { chooseDatasets, counted, noteServerUnused, requireOwnDatasets, saveEdit } from "./dataset-edit.ts";

interface CheckOptions extends GlobalOptions {
  dataset?: string[];
  withRuns?: boolean;
}

function audit({ catalog, texts }: Omit<LoadedConfig, "warnings">): Finding[] {
  return catalog.datasets.flatMap((dataset) => (dataset.kind === "extraction" ? auditLabels(dataset, texts) : []));
}

/** The stack is loaded only here, so that a plain check never pays for it. */
async function auditWithRuns(options: GlobalOptions, catalog: Catalog): Promise<Finding[]> {
  const { fetchFindings } = await import("./dataset-findings.ts");
  return fetchFindings(options, catalog);
}

function describeSuggestion(suggestion: Suggestion): string {
  if (suggestion.action === "set_count") return `set the count to ${suggestion.count}`;
  if (suggestion.action === "replace_label") return `change the label to: ${suggestion.replacement}`;
  return suggestion.action === "add_label" ? "add the label" : "remove the label";
}

function describeFinding({ id, dataset, case_id, message, passage, suggestion }: Finding): string {
  return [
    `warning ${id}: ${dataset} ${case_id}`,
    `  ${message}`,
    ...(passage ? [`  Passage: ${passage}`] : []),
    ...(suggestion ? [`  Suggestion: ${describeSuggestion(suggestion)}`] : []),
  ].join("\n");
}

/** What `--dataset` leaves of the folder. */
function inspect(options: CheckOptions): ReturnType<typeof inspectConfig> {
  const all = inspectConfig(options.config, folderOptions(options));
  if (!options.dataset) return all;
  const datasets = chooseDatasets(all.catalog, options.dataset);
  const problems = all.problems.filter(({ dataset }) => datasets.some(({ name }) => name === dataset));
  return { ...all, catalog: { ...all.catalog, datasets }, problems };
}

export async function checkDatasets(options: CheckOptions): Promise<ExitCode> {
  const { problems, ...config } = inspect(options);
  if (!options.withRuns) noteServerUnused(options);
  const errors = problems.filter(({ severity }) => severity !== "warning");
  const warnings = problems.filter(({ severity }) => severity === "warning");
  // A folder with errors may not publish, and those errors come first.
  const findings =
    options.withRuns && errors.length === 0 ? await auditWithRuns(options, config.catalog) : audit(config);
  const datasets = config.catalog.datasets.map(({ name, kind, cases }) => ({ name, kind, cases: cases.length }));
  const checked = `${counted(sum(datasets.map(({ cases }) => cases)), "case")} in ${counted(datasets.length, "dataset")}`;
  const found = `${counted(errors.length, "error")}, ${counted(warnings.length + findings.length, "warning")}`;
  print(options, { ok: errors.length === 0, datasets, errors, warnings, findings }, () =>
    [
      ...findings.map(describeFinding),
      ...warnings.map(({ message }) => `warning: ${message}`),
      ...errors.map(({ message }) => `error: ${message}`),
      `Checked ${checked}: ${found}.`,
      ...(findings.some(({ suggestion }) => suggestion) ? ["To take a suggestion: plumbline dataset accept ID"] : []),
    ].join("\n"),
  );
  return errors.length > 0 ? ExitCode.faultFound : ExitCode.done;
}

export async function acceptFindings(options: GlobalOptions, ids: string[]): Promise<ExitCode> {
  const config = await loadConfig(options.config, folderOptions(options));
  requireOwnDatasets(options.config);
  const local = audit(config);
  const hasRuns = options.server !== undefined || existsSync(localStateDir(options.data));
  const needsRuns = hasRuns && !new Set(ids).isSubsetOf(new Set(local.map(({ id }) => id)));
  const accepted = findSuggestions(needsRuns ? await auditWithRuns(options, config.catalog) : local, ids);
  const datasets = config.catalog.datasets.filter((dataset) => dataset.kind === "extraction");
  const changes = putArticles(folderReader(options.config), suggestedRecords(datasets, accepted));
  return saveEdit(options, changes, `Accepted ${counted(accepted.length, "suggestion")}.`, { accepted });
}
