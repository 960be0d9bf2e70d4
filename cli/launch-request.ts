import type { z } from "zod";
import type { Prompt } from "../shared/config/agent.ts";
import { findEntry, namesOf, requireEntry } from "../shared/datasets/names.ts";
import { BadInputError, parseInput } from "../shared/errors.ts";
import { contentHash } from "../shared/hash.ts";
import { ExperimentName, LaunchRequest, MaxCost, Replicates, Throttle } from "../shared/runs/launch-request.ts";
import { hashModelSettings } from "../shared/runs/model-hashes.ts";
import { read } from "./client.ts";
import type { Connection } from "./connection.ts";
import { folderOptions, type GlobalOptions } from "./options.ts";
import { notify } from "./output.ts";
import { computeRevision, type RevisionOptions } from "./revision.ts";

export interface LaunchOptions extends GlobalOptions {
  subagent?: string[];
  dataset?: string[];
  case?: string[];
  provider?: string;
  model?: string;
  overridePrompt?: string[];
  revision?: string;
  runs?: number;
  throttle?: number;
  name?: string;
  maxCost?: number;
  reuse?: boolean;
  batch?: boolean;
  configVersion?: number;
}

async function readOverrides(flags: string[]): Promise<Record<string, Partial<Prompt>>> {
  const { readPromptFile } = await import("../shared/config-files/prompt-file.ts");
  const prompts = new Map<string, Partial<Prompt>>();
  for (const flag of flags) {
    const [, name, file] = /^([^=]+)=(.+)$/.exec(flag) ?? [];
    if (!name || !file) throw new BadInputError(`--override-prompt: write "${flag}" as NAME=FILE`);
    if (prompts.has(name)) throw new BadInputError(`--override-prompt: ${name} is given twice; keep one`);
    prompts.set(name, await readPromptFile(file));
  }
  return Object.fromEntries(prompts);
}

/** Checks the flags before any stack starts, so that bad ones leave nothing behind. */
export async function requestFromFlags(options: LaunchOptions): Promise<LaunchRequest> {
  const flag = <Schema extends z.ZodType>(name: string, schema: Schema, value: unknown) =>
    parseInput(schema.optional(), value, name);
  const datasets = [...(options.subagent ?? []), ...(options.dataset ?? [])];
  const prompts = options.overridePrompt && (await readOverrides(options.overridePrompt));
  const request = {
    datasets: datasets.length > 0 ? datasets : undefined,
    cases: options.case,
    replicates: flag("--runs", Replicates, options.runs),
    throttle_seconds: flag("--throttle", Throttle, options.throttle),
    experiment: flag("--name", ExperimentName, options.name),
    max_cost_usd: flag("--max-cost", MaxCost, options.maxCost),
    overrides: { provider: options.provider, model: options.model, prompts },
    revision: options.revision,
    reuse: options.reuse,
    batch: options.batch,
    config_version: flag("--config-version", LaunchRequest.shape.config_version, options.configVersion),
  };
  return parseInput(LaunchRequest, request, "run");
}

/**
 * You test what you edited. A server must have these datasets, even one that reads this folder, since a push may have
 * replaced them. One with another folder is also sent these agents.
 */
async function localConfig(
  options: GlobalOptions,
  { datasets: wanted, config_version }: LaunchRequest,
  sharesConfig: boolean,
): Promise<Partial<LaunchRequest>> {
  const { loadConfig } = await import("../shared/config-files/load.ts");
  const { catalog, warnings } = await loadConfig(options.config, folderOptions(options));
  for (const warning of warnings) notify(`warning: ${warning}`);
  const entries = catalog.datasets.map((dataset) => ({ ...namesOf(dataset), dataset }));
  const chosen = wanted?.map((name) => requireEntry({ datasets: entries }, name)) ?? entries;
  return {
    agents: sharesConfig || config_version ? undefined : catalog.agents,
    datasets: chosen.map(({ name }) => name),
    model_hashes: hashModelSettings(catalog.models),
    dataset_hashes: Object.fromEntries(chosen.map(({ name, dataset }) => [name, contentHash(dataset)])),
  };
}

/** Adds what only this machine knows. */
export async function withLocalState(
  request: LaunchRequest,
  options: RevisionOptions,
  { api, sharesConfig, isEmbedded }: Connection,
): Promise<LaunchRequest> {
  const local = isEmbedded ? {} : await localConfig(options, request, sharesConfig);
  const { datasets } = await read(api.datasets.$get());
  const chosen = request.datasets?.map((name) => findEntry({ datasets }, name)) ?? datasets;
  if (request.overrides.provider && chosen.every((entry) => entry?.agent === null)) {
    notify("warning: --provider is ignored, since an HTTP target chooses its own; --model does reach it");
  }
  const needsRevision = !request.revision && chosen.some((entry) => entry?.agent === null);
  const revision = needsRevision ? await computeRevision(options) : null;
  return { ...request, ...local, ...(revision && { revision }) };
}
