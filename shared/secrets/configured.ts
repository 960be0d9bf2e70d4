import type { AssistantDataset, HttpTarget } from "../datasets/dataset.ts";
import { isJsonObject, parseJson } from "../extraction/json.ts";
import type { ModelSettings } from "../models/settings.ts";
import {
  classifyUrlCredentials,
  decodePercent,
  hasGeneratedRun,
  hasVendorPrefix,
  isCredentialName,
  isIdentifierName,
  isLikelySecret,
  isOrdinaryValue,
  isResourceName,
  isSecretName,
  isTokenShaped,
  isWordOrNumber,
} from "./detect.ts";

type Variables = Record<string, string | undefined>;
/** Decides whether the `value` of a secret-named variable, field or parameter is a secret. */
type SecretTest = (name: string, value: string) => boolean;

const URL_SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;
/** A `${VARIABLE}`, with the query parameter whose value it is in, or else the path segment before it. */
const URL_VARIABLE = /(?<=(?:[?&]([^?&=]*)=[^&]*|(?<!\/)\/([\w-]+)\/)?)\$\{(\w+)\}/g;
/** The variables that are the password of a URL. */
const PASSWORD_VARIABLE = /(?<=\/\/[^/?#:]*:)\$\{(\w+)\}(?=@)/g;
/** Secret-named query parameters that usually select data. */
const SELECTOR_PARAMETER = /^code$|(?:topic|category|group|by|search|index|lookup|filter|page|doc|document)[_-]?key$/i;
/** The value of a `name=value` pair is quoted, or ends at the next separator. */
const SEMICOLON_PAIR = /(?<!\w)(\w+) *= *(?:"([^"]*)"|'([^']*)'|\{([^{}]*)\}|([^;]*))/g;
const OTHER_PAIR = /(?<!\w)(\w+) *= *(?:"([^"]*)"|'([^']*)'|(\S*?)(?=\s|[,&]\w+=|$))/g;

function readValue(env: Variables, name: string | undefined): string {
  return (name && Object.hasOwn(env, name) && env[name]?.trim()) || "";
}

/** For a name that the config or the KeysSecret gives. */
function isConfiguredSecret(name: string, value: string): boolean {
  if (isResourceName(value)) return false;
  return isCredentialName(name) || !(isWordOrNumber(value) && isOrdinaryValue(value));
}

/** For a name that only the environment gives, which may have a secret word by chance, as KEY_COLUMN does. */
function isAmbientSecret(name: string, value: string): boolean {
  if (isResourceName(value)) return false;
  if (isCredentialName(name)) return !isOrdinaryValue(value) || isLikelySecret(name, value);
  return !isOrdinaryValue(value) && (isTokenShaped(value) || hasGeneratedRun(value));
}

function isParameterSecret(name: string, value: string): boolean {
  return !(SELECTOR_PARAMETER.test(name) && isOrdinaryValue(value));
}

function findUrlSecrets(url: string): string[] {
  return classifyUrlCredentials(url).flatMap(({ text, isDeclared, label }) => {
    const value = decodePercent(text);
    return (isDeclared ? isParameterSecret(label, value) : isLikelySecret("", value)) ? [value] : [];
  });
}

/** In a URL that no config names, a token-shaped part is as likely a commit or a build's id. */
function findAmbientUrlSecrets(url: string): string[] {
  const { username, pathname } = URL.parse(url) ?? {};
  return classifyUrlCredentials(url).flatMap(({ text, isDeclared, label }) => {
    if (!isDeclared) return [];
    const value = decodePercent(text);
    if (label !== "") return isAmbientSecret(label, value) ? [value] : [];
    // A development database often has one ordinary value as its name, user and password.
    return isOrdinaryValue(value) && (text === username || `/${text}` === pathname) ? [] : [value];
  });
}

/** The credentials of a connection string such as `Server=db;Password=...` or `host=db password=...`. */
function findConnectionSecrets(text: string): string[] {
  const pairs = [...text.matchAll(text.includes(";") ? SEMICOLON_PAIR : OTHER_PAIR)].map(
    ([, name = "", ...values]) => ({ name: name === "PWD" ? "pwd" : name, value: values.join("").trim() }),
  );
  return pairs.flatMap(({ name, value }) => {
    if (!isCredentialName(name)) return [];
    const isUniquePassword =
      /^(?:password|pwd)$/i.test(name) && pairs.length > 1 && pairs.filter((pair) => pair.value === value).length === 1;
    return (isUniquePassword && !isResourceName(value)) || isAmbientSecret(name, value) ? [value] : [];
  });
}

/** A key may come with its scheme, and one for Basic authentication holds a password. */
function expandKey(key: string): string[] {
  const [, scheme = "", token = key] = /^(\w+) +(\S+)$/.exec(key) ?? [];
  const pair = scheme.toLowerCase() === "basic" ? Buffer.from(token, "base64").toString() : token;
  const password = /^[^:\s]*:([ -~]+)$/.exec(pair)?.[1];
  return password ? [token, password] : [token];
}

/** The secrets in a value that may as well be ordinary: a URL's variable, an entry of the KeysSecret, or a header. */
function findValueSecrets(name: string, value: string, isSecret: SecretTest = isConfiguredSecret): string[] {
  if (URL_SCHEME.test(value)) return findUrlSecrets(value);
  const json = value.startsWith("{") ? parseJson(value) : undefined;
  if (isJsonObject(json)) {
    return Object.entries(json).flatMap(([field, inner]) =>
      typeof inner === "string" && isSecretName(field) ? findValueSecrets(field, inner, isSecret) : [],
    );
  }
  if (isSecretName(name)) return isSecret(name, value) ? expandKey(value) : [];
  // A variable can hold a path and query, of which only a part is secret.
  const inPath = /^\/|[?&].*=/.test(value) ? findUrlSecrets(`//host/${value}`) : [];
  return inPath.length > 0 ? inPath : expandKey(value).filter((part) => isLikelySecret(name, part));
}

function findHeaderSecrets(headers: string): string[] {
  return headers.split(",").flatMap((pair) => {
    const [name = "", ...parts] = pair.split("=");
    return findValueSecrets(name.trim(), decodePercent(parts.join("=").trim()));
  });
}

/** Anyone who has a webhook's address can post to it. */
function findWebhookSecrets(url: string): string[] {
  const { pathname = "/" } = URL.parse(url) ?? {};
  const segments = pathname.split("/").filter((segment) => isLikelySecret("", segment));
  return [...(pathname === "/" ? [] : [url]), ...segments, ...findUrlSecrets(url)];
}

function findVariableSecrets(name: string, value: string): string[] {
  if (name === "NIGHTLY_WEBHOOK_URL") return findWebhookSecrets(value);
  if (/^OTEL_\w+_HEADERS$/.test(name)) return findHeaderSecrets(value);
  if (URL_SCHEME.test(value)) {
    const isSecretUrl = isSecretName(name) || /^OTEL_|WEBHOOK|_DSN$/.test(name);
    // As in `sqlserver://db;password=...`.
    const inProperties = value.includes(";") ? findConnectionSecrets(value) : [];
    return [...(isSecretUrl ? findUrlSecrets(value) : findAmbientUrlSecrets(value)), ...inProperties];
  }
  const named = isSecretName(name) ? findValueSecrets(name, value, isAmbientSecret) : [];
  return [...named, ...findConnectionSecrets(value)];
}

/** The secrets that an environment shows by itself: secret-named variables, OTEL headers, URLs and connection strings. */
export function findEnvironmentSecrets(env: Variables): string[] {
  return Object.keys(env).flatMap((name) => findVariableSecrets(name, readValue(env, name)));
}

/** The secrets among the entries of a deployment's KeysSecret, which may hold addresses and settings too. */
function findDeploymentSecrets(keys: Variables, targets: HttpTarget[]): string[] {
  // `findTargetSecrets` classifies a URL's variables by their position.
  const urlVariables = new Set(targets.flatMap(({ url }) => [...url.matchAll(URL_VARIABLE)].map((match) => match[3])));
  return Object.keys(keys)
    .filter((name) => isSecretName(name) || !urlVariables.has(name))
    .flatMap((name) => findValueSecrets(name, readValue(keys, name)));
}

/** The keys of every provider, in use or not, and those in their addresses. */
export function findProviderSecrets({ providers }: Pick<ModelSettings, "providers">, env: Variables): string[] {
  return Object.values(providers).flatMap(({ api_key_env, base_url = "", base_url_env }) => [
    ...expandKey(readValue(env, api_key_env)),
    ...[base_url, readValue(env, base_url_env)].flatMap(findUrlSecrets),
  ]);
}

/** A target's key, and the secrets in its address: literal, or from a variable of any name. */
export function findTargetSecrets({ url, auth }: Pick<HttpTarget, "url" | "auth">, env: Variables): string[] {
  const fromVariables = [...url.matchAll(URL_VARIABLE)].flatMap(([, parameter = "", segment = "", name = ""]) => {
    const value = readValue(env, name);
    if (isSecretName(parameter)) return findValueSecrets(parameter, value, isParameterSecret);
    const isIdentifier = isIdentifierName(parameter || segment) && !isSecretName(name) && !hasVendorPrefix(value);
    return findValueSecrets(name, value).filter((secret) => !(isIdentifier && secret === value));
  });
  const passwords = [...url.matchAll(PASSWORD_VARIABLE)].map(([, name]) => decodePercent(readValue(env, name)));
  return [...expandKey(readValue(env, auth?.secret_env)), ...passwords, ...findUrlSecrets(url), ...fromVariables];
}

/** Every secret of a config. `keys` are the entries of the deployment's KeysSecret, which win over `processEnv`. */
export function findConfiguredSecrets(
  config: Pick<ModelSettings, "providers"> & { targets: AssistantDataset["target"][] },
  processEnv: Variables,
  keys: Variables = {},
): string[] {
  const env = { ...processEnv, ...keys };
  const targets = config.targets.filter((target) => target.type === "http");
  return [
    ...findEnvironmentSecrets(env),
    ...findDeploymentSecrets(keys, targets),
    ...findProviderSecrets(config, env),
    ...targets.flatMap((target) => findTargetSecrets(target, env)),
  ];
}
