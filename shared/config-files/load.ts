import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import type { RequestLayout } from "../config/agent.ts";
import type { Catalog } from "../config/catalog.ts";
import { withUnixLines } from "../config/line-endings.ts";
import type { FileProblem } from "../datasets/sync.ts";
import { BadInputError } from "../errors.ts";
import { type Extractor, ExtractorFile } from "../extraction/extractor.ts";
import { sha256 } from "../hash.ts";
import { ModelSettings } from "../models/settings.ts";
import { readSource } from "./disk.ts";
import {
  datasetRoot,
  type FolderOptions,
  layeredFiles,
  loadablePaths,
  PACKAGE_CONFIG,
  refuseMisnamedPrompts,
  refuseShortExtension,
  requireFolder,
} from "./folder.ts";
import { loadAgents, requireAgent } from "./load-agents.ts";
import { type LoadedDatasets, loadDatasets } from "./load-datasets.ts";
import { faultAt } from "./source.ts";
import { parseYaml } from "./yaml-file.ts";

export interface LoadedConfig extends Pick<LoadedDatasets, "texts" | "articleFiles"> {
  catalog: Catalog;
  warnings: string[];
}

/** An entry of the directory's replaces the package's whole, so that no key is inherited by another endpoint. */
function loadEntries<Entry>(
  directory: string,
  name: string,
  schema: z.ZodType<Record<string, Entry>>,
  faultOfKey?: (key: string) => string | null,
): Record<string, Entry> {
  const paths = [PACKAGE_CONFIG, directory].map((root) => join(root, name)).filter(existsSync);
  const entries = paths.flatMap((path) => {
    const { value, placeOf } = parseYaml(readSource(path), schema);
    for (const key of Object.keys(value)) {
      const fault = faultOfKey?.(key);
      if (fault) throw faultAt(placeOf([key]), fault);
    }
    return Object.entries(value);
  });
  return Object.fromEntries(entries);
}

/** Such an entry would never be looked up, and its model would stay unpriced with no word of why. */
function lacksProvider(key: string): string | null {
  return /^[^/]+\/./.test(key) ? null : `"${key}" names no provider; write it as provider/model`;
}

export function loadModelSettings(directory: string): ModelSettings {
  const { providers, facts, prices } = ModelSettings.shape;
  return {
    providers: loadEntries(directory, "providers.yaml", providers),
    facts: loadEntries(directory, "models.yaml", facts, lacksProvider),
    prices: loadEntries(directory, "prices.yaml", prices, lacksProvider),
  };
}

function loadContracts(directory: string): Catalog["contracts"] {
  const paths = [...layeredFiles(directory, "contracts", ".md").values()];
  return Object.fromEntries(paths.map((path) => [basename(path), withUnixLines(readSource(path).text)]));
}

export function loadExtractors(directory: string): {
  extractors: Map<string, Extractor>;
  layouts: Map<string, RequestLayout>;
} {
  const agentNames = [...layeredFiles(directory, "prompts", ".md").keys()];
  const extractors = new Map<string, Extractor>();
  const layouts = new Map<string, RequestLayout>();
  for (const [key, path] of layeredFiles(directory, "extractors", ".yaml")) {
    const { value, placeOf } = parseYaml(readSource(path), ExtractorFile);
    const { layout = {}, ...extractor } = value;
    const { agent } = extractor;
    requireAgent(agent, placeOf(["agent"]), agentNames);
    if (!isDeepStrictEqual(layouts.get(agent) ?? layout, layout)) {
      throw faultAt(placeOf(["agent"]), `another extractor gives ${agent} a different layout; name a new agent here`);
    }
    extractors.set(key, extractor);
    layouts.set(agent, layout);
  }
  return { extractors, layouts };
}

/** Reads a config folder, and returns every disagreement between its dataset files in place of refusing the first. */
export function inspectConfig(
  directory: string,
  options: FolderOptions = {},
): Omit<LoadedConfig, "warnings"> & { problems: FileProblem[] } {
  requireFolder(directory, options);
  refuseShortExtension(directory);
  refuseMisnamedPrompts(directory);
  const models = loadModelSettings(directory);
  const { extractors, layouts } = loadExtractors(directory);
  const agents = loadAgents(directory, models.providers, layouts);
  const { datasets, ...rest } = loadDatasets(datasetRoot(directory), { agents, models, extractors });
  return { catalog: { datasets, agents, contracts: loadContracts(directory), models }, ...rest };
}

/** Reads a config folder over the package's own. */
export async function loadConfig(directory: string, options: FolderOptions = {}): Promise<LoadedConfig> {
  const { problems, ...loaded } = inspectConfig(directory, options);
  const ambiguous = problems.find(({ severity }) => severity === "ambiguous");
  if (ambiguous) throw new BadInputError(ambiguous.message);
  return { ...loaded, warnings: problems.map(({ message }) => message) };
}

/** Changes whenever a file that `loadConfig` reads does, without reading any. */
export async function configSignature(directory: string): Promise<string> {
  const stamps = [PACKAGE_CONFIG, directory].flatMap(loadablePaths).map((path) => {
    const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
    return [path, stats?.ino, stats?.size, stats?.mtimeNs, stats?.ctimeNs].join(":");
  });
  return sha256(stamps.join("\n"));
}
