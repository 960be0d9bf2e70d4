import type { Catalog } from "../../shared/config/catalog.ts";
import { hasDatasets } from "../../shared/config-files/folder.ts";
import { type FileChange, faultAt } from "../../shared/config-files/source.ts";
import { writeChanges } from "../../shared/config-files/write.ts";
import type { Dataset } from "../../shared/datasets/dataset.ts";
import { namesOf, requireEntry } from "../../shared/datasets/names.ts";
import { ExitCode } from "../exit-code.ts";
import type { GlobalOptions } from "../options.ts";
import { notify, print } from "../output.ts";

export function requireOwnDatasets(directory: string): void {
  if (hasDatasets(directory)) return;
  throw faultAt(directory, "has no datasets of its own; copy the package's with dataset export and dataset import");
}

/** All of them when none is named. */
export function chooseDatasets(catalog: Catalog, wanted: string[] | undefined): Dataset[] {
  const datasets = catalog.datasets.map(namesOf);
  const names = wanted?.map((each) => requireEntry({ datasets }, each).name);
  return catalog.datasets.filter(({ name }) => names?.includes(name) ?? true);
}

/** With `--server`, one could take the folder's datasets for the server's. */
export function noteServerUnused({ server, config }: GlobalOptions): void {
  if (server) notify(`This used the files in ${config}, not the server's; \`plumbline config push\` publishes them.`);
}

/** Writes an edit, and reports `summary` with the files that changed. */
export function saveEdit(options: GlobalOptions, changes: FileChange[], summary: string, facts: object): ExitCode {
  const hadDatasets = hasDatasets(options.config);
  const changed_files = writeChanges(options.config, changes);
  if (!hadDatasets) notify(`${options.config} now has its own datasets, so the package's are no longer used.`);
  noteServerUnused(options);
  print(options, { ...facts, changed_files }, () =>
    changed_files.length === 0
      ? "The files already say this; nothing changed."
      : [summary, ...changed_files.map((path) => `  ${path}`)].join("\n"),
  );
  return ExitCode.done;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
