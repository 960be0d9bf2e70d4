import { BadInputError } from "../errors.ts";
import type { ProviderSettings } from "../models/settings.ts";
import type { Authorizer } from "./credentials.ts";
import { type Environment, parseAddress, readVariable, requireKey, requireVariable } from "./environment.ts";

/** Where a provider's model is called, and how the call is authorised. */
export interface Access {
  url: URL;
  /** Tells one account's rate limits from another's. */
  account: string;
  authorize: Authorizer;
}

interface Source {
  provider: string;
  model: string;
  settings: ProviderSettings;
  env: Environment;
}

function baseUrl({ provider, settings, env }: Source, fallback?: () => string): URL {
  const fromVariable = readVariable(env, settings.base_url_env);
  if (fromVariable) return parseAddress(fromVariable, `${settings.base_url_env}`);
  const field = `providers.yaml: ${provider}.base_url`;
  const configured = settings.base_url ?? fallback?.();
  if (!configured)
    throw new BadInputError(`${settings.base_url_env ?? field} is not set; set it to the server's address`);
  return parseAddress(configured, field);
}

function withPath(url: URL, extend: (basePath: string) => string): URL {
  const extended = new URL(url);
  extended.pathname = extend(url.pathname.replace(/\/$/, ""));
  return extended;
}

function apiKey({ provider, settings: { api_key_env, local }, env }: Source): string | undefined {
  if (!api_key_env || (local && !readVariable(env, api_key_env))) return undefined;
  return requireKey(env, api_key_env, `an API key for ${provider}, or choose another provider`);
}

function keyAccess(url: URL, key: string | undefined, header: string, scheme = ""): Access {
  const headers = key ? { [header]: scheme + key } : {};
  return { url, account: key ?? "", authorize: () => headers };
}

/** A bare host gets `/v1`; any other path is taken as written, since gateways choose their own. */
function openAiAccess(source: Source): Access {
  const url = withPath(
    baseUrl(source),
    (path) => `${path.replace(/\/chat\/completions$/, "") || "/v1"}/chat/completions`,
  );
  return keyAccess(url, apiKey(source), "authorization", "Bearer ");
}

function anthropicAccess(source: Source): Access {
  const url = withPath(baseUrl(source), (path) => `${path.replace(/\/v1(?:\/messages)?$/, "")}/v1/messages`);
  return keyAccess(url, apiKey(source), "x-api-key");
}

function awsRegion(env: Environment): string {
  const variable =
    !readVariable(env, "AWS_REGION") && readVariable(env, "AWS_DEFAULT_REGION") ? "AWS_DEFAULT_REGION" : "AWS_REGION";
  const region = requireVariable(env, variable, "the region to call Bedrock in, such as us-east-1");
  if (!/^[a-z0-9-]+$/.test(region)) throw new BadInputError(`${variable} is not a region; use one such as us-east-1`);
  return region;
}

const signingKeys = new Map<string, ArrayBuffer>();

function signedAccess(url: URL, env: Environment, keyVariable: string): Access {
  const purpose = `your AWS credentials, or set ${keyVariable} to a Bedrock API key`;
  const accessKeyId = requireKey(env, "AWS_ACCESS_KEY_ID", purpose);
  const secretAccessKey = requireKey(env, "AWS_SECRET_ACCESS_KEY", purpose);
  const sessionToken = readVariable(env, "AWS_SESSION_TOKEN");
  const signing = { accessKeyId, secretAccessKey, sessionToken, region: awsRegion(env), cache: signingKeys };
  return {
    url,
    // Every Lambda instance has its own temporary keys, and all of them draw on one account's quota.
    account: "",
    authorize: async (request) => {
      const { AwsV4Signer } = await import("aws4fetch");
      const signed = await new AwsV4Signer({ ...request, ...signing, method: "POST", service: "bedrock" }).sign();
      return Object.fromEntries(signed.headers);
    },
  };
}

function bedrockAccess(source: Source): Access {
  const { model, settings, env } = source;
  const base = baseUrl(source, () => `https://bedrock-runtime.${awsRegion(env)}.amazonaws.com`);
  const url = withPath(base, (path) => `${path}/model/${encodeURIComponent(model)}/converse`);
  const keyVariable = settings.api_key_env ?? "AWS_BEARER_TOKEN_BEDROCK";
  if (!readVariable(env, keyVariable)) return signedAccess(url, env, keyVariable);
  return keyAccess(url, requireKey(env, keyVariable, "a Bedrock API key"), "authorization", "Bearer ");
}

export const ACCESS_BY_PROTOCOL: Record<ProviderSettings["protocol"], (source: Source) => Access> = {
  builtin: () => keyAccess(new URL("builtin:rules"), undefined, ""),
  openai: openAiAccess,
  "openai-compatible": openAiAccess,
  anthropic: anthropicAccess,
  bedrock: bedrockAccess,
};
