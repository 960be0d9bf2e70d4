import type { ConfigContent } from "../config/agent.ts";
import { overrideAgents, overrideTarget } from "../config/overrides.ts";
import { agentNameOf, type Dataset } from "../datasets/dataset.ts";
import { findEntry } from "../datasets/names.ts";
import { BadInputError } from "../errors.ts";
import type { ModelSettings } from "../models/settings.ts";
import type { Environment } from "../providers/environment.ts";
import type { Services } from "../services.ts";
import type { PublishedCatalog } from "../store/catalog.ts";
import { getDataset } from "../store/catalog.ts";
import { listRuns } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { findVersionNumber, getVersion } from "../store/versions.ts";
import type { LaunchRequest } from "./launch-request.ts";
import { describeHttpTarget, findHttpTarget, hashTargetAddress } from "./target-identity.ts";

interface ConfigSources {
  catalog: PublishedCatalog;
  models: ModelSettings;
  datasets: Dataset[];
  env: Environment;
}

/**
 * A version holds every agent, and does not say which one answers a dataset. When the dataset has run it with another
 * agent as its target, the agent's name joins the content, so that the two never share a version.
 */
async function bindAgent(store: Store, dataset: string, agent: string, config: ConfigContent): Promise<ConfigContent> {
  const version = await findVersionNumber(store, config);
  const [latest] = version === null ? [] : await listRuns(store, { dataset, config_version: version }, { limit: 1 });
  const isTaken = latest && agentNameOf(await getDataset(store, latest.dataset_key)) !== agent;
  return isTaken ? { ...config, target_agent: agent } : config;
}

/** Gives the content of each dataset's config version. Overrides make new content; the active version stays. */
export async function resolveConfig(
  services: Services,
  request: LaunchRequest,
  { catalog, models, datasets, env }: ConfigSources,
): Promise<(dataset: Dataset) => Promise<ConfigContent>> {
  const base: ConfigContent = request.agents
    ? { agents: request.agents }
    : await getVersion(services, request.config_version ?? catalog.active_version);
  const names = Object.keys(base.agents);
  const inUse = new Set(datasets.map(agentNameOf));

  const prompts = Object.entries(request.overrides.prompts ?? {}).map(([name, prompt]) => {
    const named = names.find((known) => known.toLowerCase() === name.toLowerCase()) ?? findEntry(catalog, name)?.agent;
    // Any other name is for an HTTP target, even one that an idle agent happens to have.
    const agent = named && inUse.has(named) ? named : null;
    // An override that reaches nothing would look like a change that made no difference.
    if (!inUse.has(agent)) {
      const usable = [...inUse].join(", ");
      throw new BadInputError(`The prompt override ${name} names no agent of this launch; use one of ${usable}`);
    }
    return { name, agent, prompt };
  });
  const repeated = [...Map.groupBy(prompts, ({ agent }) => agent)].find(([agent, group]) => agent && group.length > 1);
  if (repeated) {
    const [agent, group] = repeated;
    throw new BadInputError(
      `The prompt overrides ${group.map(({ name }) => name).join(" and ")} both name ${agent}; keep one`,
    );
  }
  const byAgent = Object.fromEntries(prompts.flatMap(({ agent, prompt }) => (agent ? [[agent, prompt]] : [])));
  const byTarget = Object.fromEntries(prompts.flatMap(({ agent, name, prompt }) => (agent ? [] : [[name, prompt]])));

  return async (dataset) => {
    const httpTarget = findHttpTarget(dataset);
    if (!httpTarget) {
      const agents = overrideAgents(base.agents, { ...request.overrides, prompts: byAgent }, models);
      return bindAgent(services, dataset.name, agentNameOf(dataset) as string, { agents });
    }
    const { url: _url, address_hash: _hash, secret_env: _variable, ...inherited } = base.http_target ?? {};
    const revision = request.revision ?? base.http_target?.revision ?? services.settings.TARGET_REVISION;
    const address_hash = hashTargetAddress(dataset, env);
    const http_target = {
      ...inherited,
      ...overrideTarget(revision, { ...request.overrides, prompts: byTarget }),
      ...describeHttpTarget(httpTarget),
      ...(address_hash && { address_hash }),
    };
    return { agents: base.agents, http_target };
  };
}
