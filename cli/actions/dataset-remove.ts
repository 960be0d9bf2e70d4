import { datasetKinds, requireKind } from "../../shared/config-files/dataset-kinds.ts";
import { removeArticles } from "../../shared/config-files/edit-articles.ts";
import { removeAssistantCases } from "../../shared/config-files/edit-assistant.ts";
import { requireFolder } from "../../shared/config-files/folder.ts";
import { inspectConfig } from "../../shared/config-files/load.ts";
import { folderReader } from "../../shared/config-files/write.ts";
import { BadInputError, NotFoundError } from "../../shared/errors.ts";
import type { ExitCode } from "../exit-code.ts";
import { folderOptions, type GlobalOptions } from "../options.ts";
import { counted, requireOwnDatasets, saveEdit } from "./dataset-edit.ts";

/** One article can serve several extractors, and then which to edit is not ours to guess. */
function onlyDatasetWith(directory: string, ids: string[]): string {
  const { catalog, problems } = inspectConfig(directory);
  const [name, ...others] = new Set([
    ...catalog.datasets.filter(({ cases }) => cases.some(({ id }) => ids.includes(id))).map((each) => each.name),
    ...problems.filter(({ url }) => ids.includes(url)).map(({ dataset }) => dataset),
  ]);
  if (!name) throw new NotFoundError(`No dataset has ${ids[0]}; \`plumbline dataset export\` lists the cases`);
  if (others.length === 0) return name;
  throw new BadInputError(`Found in ${[name, ...others].join(", ")}; name the one to edit with --dataset`);
}

export async function removeCases(options: GlobalOptions & { dataset?: string }, ids: string[]): Promise<ExitCode> {
  const { config } = options;
  requireFolder(config, folderOptions(options));
  requireOwnDatasets(config);
  const removed = [...new Set(ids)];
  const wanted = options.dataset ?? onlyDatasetWith(config, removed);
  const { name: dataset, kind } = requireKind(datasetKinds(config), wanted, "--dataset");
  const read = folderReader(config);
  const changes =
    kind === "extraction" ? removeArticles(read, dataset, removed) : [removeAssistantCases(read, dataset, removed)];
  return saveEdit(options, changes, `Removed ${counted(removed.length, "case")} from ${dataset}.`, {
    dataset,
    removed,
  });
}
