export const REDACTED = "[redacted]";

/** The public part of a vendor's key, which says what kind of key it is. */
const VENDOR_PREFIX =
  /^(?:sk-(?:(?:proj|svcacct|admin|live|test|or-v1|lf|ant(?:-[a-z]+\d\d)?)-)?|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xai-|pplx-|nvapi-|gsk_|hf_|npm_|whsec_|AIza|A[KS]IA|ABSK|eyJ)/;

const SECRET_WORD =
  /^(?:(?:api|app|access|secret|private|auth|license|subscription|master)?keys?|[a-z]*(?:token|secret|password|passwd)|secrets|pass|passphrase|passcode|pw|pwd|pat|creds?|credentials?|sig|signature|hmac|auth|authorization|bearer|jwt|cookie)$/;
/** A last word that makes the name describe a secret, as in TOKEN_FILE or SSH_AUTH_SOCK. */
const METADATA_WORD =
  /^(?:file|path|dir|directory|sock|url|uri|endpoint|host|domain|port|region|arn|name|env|header|prefix|type|mode|method|scheme|provider|issuer|audience|version|format|limit|budget|count|length|size|rate|ttl|timeout|expiry|enabled|disabled|required|user|username|email|score|threshold|helper|model|encoding|algorithm|realm|vault|stage)$/;
const PUBLIC_NAME =
  /^PWD$|(?:^|[_-])(?:public|publishable|sort|partition|primary|cache|idempotency|routing|project|issue|model|prompt|flag|object|s3)[_-]?key$/i;
const IDENTIFIER_WORD =
  /^(?:id|uuid|agent|assistant|model|deployment|engine|version|revision|commit|sha|ref|project|tenant|org|account|workspace|app|flow|workflow)s?$/;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const PLACEHOLDER = /(\$\{\w+\})/;
export const MIN_SECRET_LENGTH = 8;
export const MIN_TOKEN_LENGTH = 16;
const PLACEHOLDER_WORD = new RegExp(
  `^(?:${[
    "sk|lm|studio|lmstudio|ollama|vllm|litellm|llamacpp|localai|localstack|localhost|local|postgres|postgresql|minioadmin",
    "no|not|none|null|undefined|nothing|needed|required|optional|used|unused|set|unset|empty|blank|missing|ignored|disabled",
    "dummy|fake|mock|stub|test|testing|demo|example|sample|default|development|anonymous|any|anything|something|whatever",
    "your|my|api|key|goes|here|change|replace|insert|me|it|this|todo|foo|bar|placeholder|password|redacted|x+",
  ].join("|")}){1,4}$`,
);
/** Ascending digits, one repeated digit, or a round number. */
const PLACEHOLDER_NUMBER = /^(?:0?12345678(?:90?)?|9?876543210?|(\d)\1+|\d0+)$/;
const KEY_QUALIFIER =
  /^(?:api|app|access|secret|private|auth|license|subscription|master|account|shared|signing|encryption|admin)$/;
/** Words that may follow the noun of a credential's name, as in DB_PASSWORD_PROD. */
const NAME_SUFFIX = /^(?:prod|production|staging|dev|test|old|new|value)$/;
const DATE = /^(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{4})(?:[T ][\d:.]+(?:Z|[+-][\d:]+)?)?$/;
const MAX_WORD_LENGTH = 15;
const HOST = /^(?:(?:[a-z\d-]+\.)+[a-z]{2,}|localhost|\d+(?:\.\d+)+)(?::\d+)?$/;
const MODEL_NAME = /^(?:\w+[./])*(?:gpt|claude|gemini|gemma|llama|qwen|mistral|deepseek)[-\d][\w.:-]*$/i;
const FILE_PATH = /^(?:~|\.{0,2}|[A-Za-z]:)(?:[/\\][\w. -]+)+$/;

function splitWords(name: string): string[] {
  return (
    name
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/[a-z]+/g) ?? []
  );
}

/** Whether a variable, header or query parameter with this name holds a credential: GH_PAT does, MAX_TOKENS does not. */
export function isSecretName(name: string): boolean {
  // Azure Functions takes its key as `?code=`.
  if (name === "code" || name === "pwd") return true;
  const words = splitWords(name);
  if (PUBLIC_NAME.test(name) || METADATA_WORD.test(words.at(-1) ?? "")) return false;
  return words.some((word) => SECRET_WORD.test(word));
}

/** Whether a name says that its value is the credential itself: DB_PASSWORD does, KEY_COLUMN and GROUP_BY_KEY do not. */
export function isCredentialName(name: string): boolean {
  if (name === "code" || !isSecretName(name)) return false;
  if (/ACCESS_KEY_ID$/i.test(name)) return true;
  const words = splitWords(name);
  const index = words.findLastIndex((word) => !NAME_SUFFIX.test(word));
  const noun = words[index] ?? "";
  return /^keys?$/.test(noun) ? index === 0 || KEY_QUALIFIER.test(words[index - 1] ?? "") : SECRET_WORD.test(noun);
}

/** Whether a run of letters is an abbreviation, or pronounceable words in any one case or in camel case. */
function isPronounceable(letters: string): boolean {
  if (letters.length <= 3 || /^(?:https?|html|smtp|grpc)$/i.test(letters)) return true;
  return (letters.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).every(
    (word) =>
      word.length > 1 && word.length <= MAX_WORD_LENGTH && /[aeiouy]/i.test(word) && !/[^aeiouy]{5}/i.test(word),
  );
}

/** Whether a value is a word, an identifier or phrase made of words, a date, or a tokenizer's `<|special|>` token. */
export function isOrdinaryValue(value: string): boolean {
  if (DATE.test(value) || /^<\|\w+\|>$/.test(value)) return true;
  if (hasVendorPrefix(value) || !/^\p{L}[\p{L} _.,:'-]*$/u.test(value)) return false;
  return (value.match(/\p{L}+/gu) ?? []).every((run) => /[^a-z]/i.test(run) || isPronounceable(run));
}

/** Generated text changes between letters and digits, or between cases, more often than a name or a version does. */
function isRandomRun(run: string): boolean {
  const digitTransitions = run.match(/[a-z](?=\d)|\d(?=[a-z])/gi)?.length ?? 0;
  const caseTransitions = run.match(/[a-z](?=[A-Z])/g)?.length ?? 0;
  return digitTransitions >= (run.length >= MIN_TOKEN_LENGTH ? 2 : 4) || caseTransitions >= Math.max(4, run.length / 5);
}

export function hasVendorPrefix(value: string): boolean {
  return value.length >= MIN_TOKEN_LENGTH && VENDOR_PREFIX.test(value);
}

/** Whether a value looks generated, as a key does and a word, host or model name does not. */
export function isTokenShaped(value: string): boolean {
  if (value.length < MIN_TOKEN_LENGTH || /\s/.test(value)) return false;
  if (hasVendorPrefix(value) || UUID.test(value)) return true;
  if (/\d{4}/.test(value) && splitWords(value).some((word) => SECRET_WORD.test(word))) return true;
  return value.match(/[a-z\d]{8,}/gi)?.some(isRandomRun) ?? false;
}

/** Whether a name labels an identifier, such as `agent_id` or the `agents` of `/agents/<id>`, which may look generated. */
export function isIdentifierName(name: string): boolean {
  return !isSecretName(name) && IDENTIFIER_WORD.test(splitWords(name).at(-1) ?? "");
}

/** Whether a key is a stand-in, such as `lm-studio`, `password` or `12345678`, that an honest answer may contain. */
export function isPlaceholder(value: string): boolean {
  if (value.length < MIN_SECRET_LENGTH || PLACEHOLDER_NUMBER.test(value)) return true;
  return !/\d/.test(value) && /[a-z]/i.test(value) && splitWords(value).every((word) => PLACEHOLDER_WORD.test(word));
}

/** Whether a value is one word of up to 12 letters, or a number under 16 digits. */
export function isWordOrNumber(value: string): boolean {
  if (/^(?:\d{1,15}|\d+\.\d+)$/.test(value)) return true;
  return /^(?:[A-Z]?[a-z]+|[A-Z]+)$/.test(value) && value.length <= 12 && !/secret|token/i.test(value);
}

/** Whether a value that starts with a slash is base64, as an AWS secret key is, and not a path. */
function isBase64Key(value: string): boolean {
  const isGenerated = (part: string) => /[a-z].*[A-Z]/.test(part) && !isOrdinaryValue(part.replace(/\d+$/, ""));
  return /^[a-z\d/]{24,}$/i.test(value) && value.split("/").some(isGenerated);
}

/** Whether a value is a host, a model's name or a file's path, such as GOOGLE_APPLICATION_CREDENTIALS holds. */
export function isResourceName(value: string): boolean {
  // An AWS secret key may start with a slash, but has no dot.
  if (HOST.test(value) || (FILE_PATH.test(value) && /\.[a-z]{2,5}$/.test(value))) return true;
  return (FILE_PATH.test(value) || MODEL_NAME.test(value)) && !isTokenShaped(value) && !isBase64Key(value);
}

/** Whether a value has a run that looks generated. It may be shorter than `isTokenShaped` requires. */
export function hasGeneratedRun(value: string): boolean {
  const isMixedRun = (run: string) => /[a-z]\d+[a-z]|\d[a-z]+\d|^(?:[a-z\d]{16,}|[A-Z\d]{16,})$/.test(run);
  return value.match(/[a-z\d]{8,}/gi)?.some((run) => isMixedRun(run) || isRandomRun(run)) ?? false;
}

/** Whether a value is a secret although its variable's `name` does not say so. */
export function isLikelySecret(name: string, value: string): boolean {
  if (hasVendorPrefix(value)) return true;
  if (isResourceName(value) || /^\d+$/.test(value) || /(?:model|sha|commit|revision)(?:_id)?$/i.test(name))
    return false;
  if (isTokenShaped(value)) return true;
  if (isIdentifierName(name) || /\s/.test(value) || isWordOrNumber(value)) return false;
  return isBase64Key(value) || hasGeneratedRun(value) || /secret|(?:token|key)\W?\d*$/i.test(value);
}

/** The start of a key that only says what kind it is: `sk-proj-`, `ghp_`, or a team's own `acme_`. */
export function getPublicPrefix(secret: string): string {
  const [own = ""] = /^(?![a-f]+[-_])[a-z]{2,6}[-_](?:(?:live|test)[-_])?/.exec(secret) ?? [];
  const isGenerated = /^[a-z\d]{16}/i.test(secret.slice(own.length));
  const prefix = VENDOR_PREFIX.exec(secret)?.[0] ?? (isGenerated ? own : "");
  return prefix.length < secret.length ? prefix : "";
}

/** Unlike `decodeURIComponent`, leaves a malformed escape as it is. */
export function decodePercent(text: string): string {
  return new URLSearchParams(`v=${text.replaceAll("+", "%2B").replaceAll("&", "%26")}`).get("v") ?? text;
}

function isCredential(value: string, label: string): boolean {
  const decoded = decodePercent(value);
  return isIdentifierName(label) ? hasVendorPrefix(decoded) : isTokenShaped(decoded);
}

/** A literal credential in a URL, as written. `isDeclared` when its position says so, rather than only its shape. */
interface UrlCredential {
  text: string;
  isDeclared: boolean;
  /** The query parameter or the preceding path segment. It is empty in userinfo. */
  label: string;
}

/** Applies `replace` to each literal credential of a configured URL. */
function replaceCredentials(url: string, replace: (credential: UrlCredential) => string): string {
  const replaceLiterals = (part: string, isDeclared: boolean, label = "") =>
    part
      .split(PLACEHOLDER)
      .map((text) => {
        const isSecret = text !== "" && !PLACEHOLDER.test(text) && (isDeclared || isCredential(text, label));
        return isSecret ? replace({ text, isDeclared, label }) : text;
      })
      .join("");
  const [, scheme = "", userinfo, host = "", path = "", parameters = ""] =
    /^([^/?#]*\/\/)?(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(.*)$/s.exec(url) ?? [];

  const safeUserinfo = userinfo?.replace(/\$\{\w+\}|(?:(?!\$\{)[^:])+/g, (text, offset: number) =>
    PLACEHOLDER.test(text) ? text : replace({ text, isDeclared: offset > 0, label: "" }),
  );
  const safePath = path
    .split("/")
    .map((segment, index, all) => replaceLiterals(segment, false, all[index - 1]))
    .join("/");
  const safeParameters = parameters.replace(/(?<=[?&#])([^=&#]*=)?([^&#]*)/g, (_, label = "", value: string) => {
    const name = decodePercent(label.slice(0, -1));
    return label + replaceLiterals(value, isSecretName(name), name);
  });
  return `${scheme}${safeUserinfo === undefined ? "" : `${safeUserinfo}@`}${host}${safePath}${safeParameters}`;
}

/**
 * Replaces a configured URL's literal credentials: userinfo, secret-named or token-shaped query values, and token-shaped
 * path segments. `url` may hold `${VARIABLE}` placeholders, which are kept, and need not parse. Two URLs can redact alike.
 *
 * @example redactUrl("https://example.com/ask?key=abc&lang=en") // "https://example.com/ask?key=[redacted]&lang=en"
 */
export function redactUrl(url: string): string {
  return replaceCredentials(url, () => REDACTED);
}

/** The parts of `url` that `redactUrl` replaces. */
export function classifyUrlCredentials(url: string): UrlCredential[] {
  const credentials: UrlCredential[] = [];
  replaceCredentials(url, (credential) => {
    credentials.push(credential);
    return credential.text;
  });
  return credentials;
}

/** The same parts, as written. */
export function findUrlCredentials(url: string): string[] {
  return classifyUrlCredentials(url).map(({ text }) => text);
}
