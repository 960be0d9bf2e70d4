import { join } from "node:path";
import { localStateDir } from "../infra/local/server-record.ts";
import { baselinePath } from "../shared/baselines/file.ts";
import { gitRevision } from "../shared/git.ts";
import { isGeneratedFile } from "./generated-files.ts";
import type { GlobalOptions } from "./options.ts";

export interface RevisionOptions extends GlobalOptions {
  report?: string[];
  baseline?: string;
}

/** The default `--revision`, without Plumbline's own files. The rest of `--data` counts: an agent may read it. */
export function computeRevision(options: RevisionOptions): Promise<string | null> {
  const { data, report = [], baseline = [] } = options;
  const ownPaths = [localStateDir(data), baselinePath(data), join(data, "diagnoses"), report, baseline].flat();
  return gitRevision(process.cwd(), ownPaths, (path, contentHash) => isGeneratedFile(options, path, contentHash));
}
