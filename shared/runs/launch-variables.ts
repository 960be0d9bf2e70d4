import type { ConfigContent } from "../config/agent.ts";
import { agentNameOf, type Dataset, type HttpTarget } from "../datasets/dataset.ts";
import type { ProviderSettings } from "../models/settings.ts";
import { type Environment, readVariable } from "../providers/environment.ts";
import type { LaunchVariable } from "../providers/variable-digest.ts";
import { findUrlCredentials, isSecretName } from "../secrets/detect.ts";
import type { Services } from "../services.ts";
import { getCatalog, getDataset, getModelSettings } from "../store/catalog.ts";
import { getVersion } from "../store/versions.ts";
import type { LaunchRequest } from "./launch-request.ts";
import { planLaunch } from "./plan.ts";
import type { Run } from "./run.ts";

/** Chooses, from the variables that a launch uses, those that a server lets its callers compare. */
export type VariableSelector = (variables: LaunchVariable[]) => LaunchVariable[];

/** For a server with sign-in: it bills its own keys under its own limits, and must not confirm a guess at a key. */
export const omitKeys: VariableSelector = (variables) => {
  const keyNames = new Set(variables.filter(({ kind }) => kind === "key").map(({ name }) => name));
  return variables.filter(({ kind, name }) => kind === "address" && !keyNames.has(name));
};

const SIGNING_KEYS = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];

/** `prefix` is the part of the URL's template before the variable. */
function isKeyInUrl(name: string, prefix: string, env: Environment): boolean {
  const isInOrigin = /^(\w+:\/\/[^/?]*)?$/.test(prefix);
  if (isInOrigin) return false;
  const value = readVariable(env, name);
  return isSecretName(name) || findUrlCredentials(`${prefix}${value}`).some((credential) => credential === value);
}

function listTargetVariables({ url, auth }: HttpTarget, env: Environment): LaunchVariable[] {
  const inUrl = [...url.matchAll(/\$\{(\w+)\}/g)].map(
    ({ 1: name = "", index }): LaunchVariable => ({
      name,
      kind: isKeyInUrl(name, url.slice(0, index), env) ? "key" : "address",
    }),
  );
  return auth ? [...inUrl, { name: auth.secret_env, kind: "key" }] : inUrl;
}

function listBedrockVariables(settings: ProviderSettings, env: Environment): LaunchVariable[] {
  const apiKey = settings.api_key_env ?? "AWS_BEARER_TOKEN_BEDROCK";
  const keys: LaunchVariable[] = [
    { name: apiKey, kind: "key" },
    ...SIGNING_KEYS.map((name): LaunchVariable => ({ name, kind: "key", superseded_by: apiKey })),
  ];
  const hasAddress = settings.base_url || readVariable(env, settings.base_url_env);
  // The region is read only for the default address and for signing.
  if (hasAddress && readVariable(env, apiKey)) return keys;
  const server_name = readVariable(env, "AWS_REGION") ? "AWS_REGION" : "AWS_DEFAULT_REGION";
  return [
    ...keys,
    { name: "AWS_REGION", kind: "address", server_name },
    { name: "AWS_DEFAULT_REGION", kind: "address", server_name, superseded_by: "AWS_REGION" },
  ];
}

function listProviderVariables(settings: ProviderSettings | undefined, env: Environment): LaunchVariable[] {
  if (!settings || settings.protocol === "builtin") return [];
  const { protocol, base_url_env, api_key_env } = settings;
  const address: LaunchVariable[] = base_url_env ? [{ name: base_url_env, kind: "address" }] : [];
  if (protocol === "bedrock") return [...address, ...listBedrockVariables(settings, env)];
  return api_key_env ? [...address, { name: api_key_env, kind: "key" }] : address;
}

async function listDatasetVariables(
  services: Services,
  dataset: Dataset,
  config: ConfigContent,
  modelsKey: string,
): Promise<LaunchVariable[]> {
  const [models, env] = await Promise.all([getModelSettings(services, modelsKey), services.environment()]);
  const agentName = agentNameOf(dataset);
  const { target, judge } = dataset.kind === "assistant" ? dataset : {};
  const providers = [agentName === null ? "http" : config.agents[agentName]?.provider, judge?.provider];
  return [
    ...(target?.type === "http" ? listTargetVariables(target, env) : []),
    ...providers
      .filter((provider) => provider !== undefined)
      .flatMap((provider): LaunchVariable[] => [
        ...listProviderVariables(models.providers[provider], env),
        { name: "PROVIDER_LIMITS", kind: "limits", provider },
      ]),
  ];
}

/** The environment variables that this launch would use. It writes nothing. */
export async function listLaunchVariables(services: Services, request: LaunchRequest): Promise<LaunchVariable[]> {
  const lists = (await planLaunch(services, request)).map(async ({ datasetKey, config, route }) => {
    const dataset = await getDataset(services, datasetKey);
    const variables = await listDatasetVariables(services, dataset, config, route.models_key);
    const usesDefaultRevision = !request.revision && config.http_target?.revision === services.settings.TARGET_REVISION;
    return usesDefaultRevision ? [...variables, { name: "TARGET_REVISION", kind: "address" } as const] : variables;
  });
  return (await Promise.all(lists)).flat();
}

/** The same for a resume, which gives a finished run the current provider settings. */
export async function listResumeVariables(services: Services, run: Run): Promise<LaunchVariable[]> {
  const [dataset, config, { models_key }] = await Promise.all([
    getDataset(services, run.dataset_key),
    getVersion(services, run.config_version),
    run.state === "finished" ? getCatalog(services) : run.route,
  ]);
  return listDatasetVariables(services, dataset, config, models_key);
}
