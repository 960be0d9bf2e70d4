import { existsSync } from "node:fs";
import type { Content } from "../functions/publisher/content.ts";
import { baselinePath, MAX_BASELINE_BYTES, parseBaseline } from "../shared/baselines/file.ts";
import { readDatasetFiles } from "../shared/config-files/dataset-files.ts";
import { readSource } from "../shared/config-files/disk.ts";
import { inspectConfig } from "../shared/config-files/load.ts";
import { BadInputError } from "../shared/errors.ts";

export interface ContentFolders {
  /** The config folder, read over the package's own. */
  configDir: string;
  /** The folder of `baseline.json`. Without that file, a deploy leaves the deployed baseline alone. */
  dataDir?: string;
}

/** Synchronous, as a CDK constructor must be. */
export function readContent({ configDir, dataDir }: ContentFolders): { content: Content; warnings: string[] } {
  const { problems, ...loaded } = inspectConfig(configDir);
  const ambiguous = problems.find(({ severity }) => severity === "ambiguous");
  if (ambiguous) throw new BadInputError(ambiguous.message);
  const warnings = problems.map(({ message }) => message);
  const path = dataDir && baselinePath(dataDir);
  const content = {
    publication: { catalog: loaded.catalog, files: readDatasetFiles(configDir, { ...loaded, warnings }) },
    baseline: path && existsSync(path) ? parseBaseline(readSource(path, MAX_BASELINE_BYTES)) : null,
    texts: loaded.texts,
  };
  return { content, warnings };
}
