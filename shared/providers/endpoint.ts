import { requireProvider } from "../config/overrides.ts";
import type { HttpTarget } from "../datasets/dataset.ts";
import { BadInputError } from "../errors.ts";
import { sha256 } from "../hash.ts";
import type { Protocol } from "../models/exchange.ts";
import { findModelPrice, lookUpModel } from "../models/lookup.ts";
import type { ModelChoice } from "../models/model.ts";
import type { Limits, ModelFacts, ModelSettings, Price } from "../models/settings.ts";
import { findEnvironmentSecrets, findProviderSecrets, findTargetSecrets } from "../secrets/configured.ts";
import { REDACTED, redactUrl } from "../secrets/detect.ts";
import { ACCESS_BY_PROTOCOL, type Access } from "./access.ts";
import { Credentials } from "./credentials.ts";
import { type Environment, parseAddress, requireKey, requireVariable } from "./environment.ts";
import { requireBuiltinModel } from "./protocols/builtin.ts";

const HOSTED_TIMEOUT_SECONDS = 300;
const LOCAL_TIMEOUT_SECONDS = 600;

/** One model at one address under one key. It is safe to log or serialise. */
export interface Endpoint {
  provider: string;
  model: string;
  protocol: Protocol;
  url: string;
  /** The same for all calls that draw on one rate limit. */
  budgetKey: string;
  limits: Limits;
  timeoutMs: number;
  isLocal: boolean;
  facts: ModelFacts;
  /** Null when unknown. */
  price: Price | null;
  credentials: Credentials;
}

function addressOf(
  access: Access,
  model: string,
  secrets: string[],
): Pick<Endpoint, "url" | "budgetKey" | "credentials"> {
  const credentials = new Credentials(access.url, secrets, access.authorize);
  const budgetKey = sha256(JSON.stringify([access.url.href, access.account, model])).slice(0, 16);
  return { url: redactUrl(credentials.scrub(access.url.href)), budgetKey, credentials };
}

/** The same endpoint, with `secrets` also scrubbed from whatever it answers. */
export function addSecrets(endpoint: Endpoint, secrets: readonly string[]): Endpoint {
  return { ...endpoint, credentials: endpoint.credentials.addSecrets(secrets) };
}

export function resolveEndpoint(
  { provider, model }: Pick<ModelChoice, "provider" | "model">,
  models: ModelSettings,
  env: Environment,
): Endpoint {
  const settings = requireProvider(models, provider);
  if (!model) throw new BadInputError(`Provider ${provider} has no default model; name one with --model`);
  if (settings.protocol === "builtin") requireBuiltinModel(model);
  const isLocal = settings.local || settings.protocol === "builtin";
  const secrets = [...findEnvironmentSecrets(env), ...findProviderSecrets(models, env)];
  return {
    provider,
    model,
    protocol: settings.protocol,
    ...addressOf(ACCESS_BY_PROTOCOL[settings.protocol]({ provider, model, settings, env }), model, secrets),
    limits: { ...settings.limits, ...settings.model_limits?.[model] },
    timeoutMs: (settings.timeout_seconds ?? (isLocal ? LOCAL_TIMEOUT_SECONDS : HOSTED_TIMEOUT_SECONDS)) * 1000,
    isLocal,
    facts: lookUpModel(models.facts, provider, model) ?? {},
    price: findModelPrice(models, provider, model),
  };
}

function targetAccess({ url: template, auth }: HttpTarget, env: Environment): Access {
  if (template.includes(REDACTED)) {
    throw new BadInputError(
      `target.url holds ${REDACTED} from an export; replace it with a variable that holds the key`,
    );
  }
  const variables: string[] = [];
  const filled = template.replace(/\$\{(\w+)\}/g, (_, name: string) => {
    const value = requireVariable(env, name, "fill in the dataset's target.url");
    variables.push(name);
    return value;
  });
  const url = parseAddress(filled, variables.length > 0 ? `target.url (from ${variables.join(", ")})` : "target.url");
  if (!auth) return { url, account: "", authorize: () => ({}) };

  const secret = requireKey(env, auth.secret_env, "the secret that the dataset's target expects");
  const header = auth.header.toLowerCase();
  const needsScheme = header === "authorization" && !secret.includes(" ");
  const headers = { [header]: needsScheme ? `Bearer ${secret}` : secret };
  return { url, account: secret, authorize: () => headers };
}

/** A team's own agent. What it spends on models is its own affair, so its price is unknown. */
export function resolveHttpTarget(target: HttpTarget, env: Environment): Endpoint {
  return {
    provider: "http",
    model: "target",
    protocol: "http-target",
    ...addressOf(targetAccess(target, env), "target", [
      ...findEnvironmentSecrets(env),
      ...findTargetSecrets(target, env),
    ]),
    limits: target.limits ?? {},
    timeoutMs: target.timeout_seconds * 1000,
    isLocal: false,
    facts: {},
    price: null,
  };
}
