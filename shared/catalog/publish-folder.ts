import { readDatasetFiles } from "../config-files/dataset-files.ts";
import type { FolderOptions } from "../config-files/folder.ts";
import { loadConfig } from "../config-files/load.ts";
import type { Store } from "../store/store.ts";
import { publishCatalog } from "./publish.ts";

/** Publishes a config folder on this machine's disk, and returns its warnings. */
export async function publishFolder(
  store: Store,
  directory: string,
  { caller, ...options }: FolderOptions & { caller: string },
): Promise<string[]> {
  const loaded = await loadConfig(directory, options);
  const publication = { catalog: loaded.catalog, files: readDatasetFiles(directory, loaded) };
  await publishCatalog(store, publication, { texts: loaded.texts, caller });
  return loaded.warnings;
}
