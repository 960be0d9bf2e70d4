import { existsSync } from "node:fs";
import { join } from "node:path";
import { readSource } from "../../shared/config-files/disk.ts";
import { filesIn, hasDatasets, requireFolder } from "../../shared/config-files/folder.ts";
import { ARTICLE_INDEX, articlesPath, assistantPath, labelsPath } from "../../shared/config-files/paths.ts";
import { writeChanges } from "../../shared/config-files/write.ts";
import { PACKAGE_ROOT } from "../../shared/package-root.ts";
import { ExitCode } from "../exit-code.ts";
import { DEFAULT_CONFIG_DIR, type GlobalOptions } from "../options.ts";
import { print } from "../output.ts";

const STARTER = join(PACKAGE_ROOT, "examples", "starter");
const DATASET_FILES = [ARTICLE_INDEX, articlesPath("cmdline"), labelsPath("cmdline"), assistantPath("my-assistant")];

/** Sample cases must not join a team's own, nor a sample environment its real ones. */
function wantedFiles(directory: string): string[] {
  const hasEnvironments = filesIn(join(directory, "environments"), ".yaml").size > 0;
  return [
    ...(existsSync(join(directory, "agents.yaml")) ? [] : ["agents.yaml"]),
    ...(hasDatasets(directory) ? [] : DATASET_FILES),
    ...(hasEnvironments ? [] : ["environments/dev.yaml"]),
  ];
}

export async function init(options: GlobalOptions): Promise<ExitCode> {
  const { config } = options;
  requireFolder(config, { mayBeMissing: true });
  const changed_files = writeChanges(
    config,
    wantedFiles(config).map((path) => ({ path, before: undefined, after: readSource(join(STARTER, path)).text })),
  );
  const next = `Next: plumbline run${config === DEFAULT_CONFIG_DIR ? "" : ` --config ${config}`}`;
  print(options, { changed_files }, () =>
    changed_files.length === 0
      ? `${config} is already set up; nothing changed.`
      : ["Wrote:", ...changed_files.map((path) => `  ${path}`), next].join("\n"),
  );
  return ExitCode.done;
}
