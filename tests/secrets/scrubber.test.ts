// biome-ignore-all lint/suspicious/noTemplateCurlyInString: a configured URL names its variables this way
import { inspect } from "node:util";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findConfiguredSecrets } from "../../shared/secrets/configured.ts";
import { Scrubber } from "../../shared/secrets/scrubber.ts";

const TOKEN = "Zk3vQ9xT7mB2nL5wR8cY";
const escapeJson = (text) => JSON.stringify(text).slice(1, -1);
const encodeBase64 = (text) => Buffer.from(text).toString("base64");
const ENCODERS = [
  escapeJson,
  (text) => escapeJson(text).replaceAll("/", "\\/"),
  (text) => text.replace(/[^a-m]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`),
  encodeURIComponent,
  (text) => encodeURIComponent(text).replace(/%../g, (sequence) => sequence.toLowerCase()),
];

const secrets = fc
  .string({ unit: fc.constantFrom(...`aZ09/+="\\ &%é`), maxLength: 20 })
  .map((text) => `Q7x2${text}K4m8`);
const filler = fc.string({ unit: fc.constantFrom(...`ab1 \n"\\/%{}é😀`), maxLength: 30 });

test("a secret is replaced under any nesting of escapes, and the text around it is unchanged", () => {
  const encoderLists = fc.array(fc.constantFrom(...ENCODERS), { maxLength: 2 });
  fc.assert(
    fc.property(secrets, encoderLists, filler, filler, (secret, encoders, before, after) => {
      const encoded = encoders.reduce((text, encode) => encode(text), secret);
      const scrubbed = new Scrubber([secret]).scrub(JSON.stringify({ text: `${before} ${encoded} ${after}` }));
      expect(JSON.parse(scrubbed)).toEqual({ text: `${before} [redacted] ${after}` });
    }),
  );
});

test("a secret cannot be decoded from base64 at any offset", () => {
  fc.assert(
    fc.property(secrets, filler, (secret, user) => {
      const scrubbed = new Scrubber([secret]).scrub(encodeBase64(`${user}:${secret}`));
      const [before, after] = scrubbed.split("[redacted]");
      expect(Buffer.from(before, "base64").length).toBeLessThanOrEqual(Buffer.byteLength(user) + 1);
      expect(after).toMatch(/^[^=]?=*$/);
    }),
  );
});

test("text without a secret is unchanged, and scrubbing is idempotent", () => {
  fc.assert(
    fc.property(secrets, fc.json(), filler, (secret, json, text) => {
      const scrubber = new Scrubber([secret]);
      expect(scrubber.scrub(json + text)).toBe(json + text);
      const once = scrubber.scrub(text + secret + secret + json);
      expect(scrubber.scrub(once)).toBe(once);
    }),
  );
});

test.each([
  [`sk-proj-${TOKEN}`, `key sk-proj-${TOKEN}.`, "key sk-proj-[redacted]."],
  [`acme_${TOKEN}`, `acme_${TOKEN}, or ${TOKEN}`, "acme_[redacted], or [redacted]"],
  [TOKEN, `clipped ${TOKEN.slice(0, 9)}…`, "clipped [redacted]…"],
  [TOKEN, `truncated ${TOKEN.slice(0, 17)}`, "truncated [redacted]"],
  [`a&b<${TOKEN}`, `<p>a&amp;b&#60;${TOKEN}</p>`, "<p>[redacted]</p>"],
  [`n${TOKEN}`, `"a\\n${TOKEN}"`, '"a[redacted]"'],
  ["kqzvbnwrtplx", "clipped kqzvbnwrtp…", "clipped [redacted]…"],
  ["customer-support-token", "our customer…", "our customer…"],
  ["customer-support-token", "our customer-support team", "our customer-support team"],
  ["1234567890123456789", '{"id": 1234567890123456789, "a": "1234567890123456789"}', '{"id": 1, "a": "[redacted]"}'],
])("with the secret %s, %s", (secret, text, expected) => {
  expect(new Scrubber([secret]).scrub(text)).toBe(expected);
});

test("every line of a file of several chunks is scrubbed", () => {
  const buildFile = (value) => `{"text":"${"x".repeat(5000)} ${value}"}\n`.repeat(500);
  expect(new Scrubber([TOKEN]).scrub(buildFile(TOKEN)) === buildFile("[redacted]")).toBe(true);
});

test("an error keeps its name and code, and loses the secret from its stack, cause and fields", () => {
  const fields = { code: "E_BAD", input: TOKEN, request: { key: TOKEN } };
  const error = Object.assign(new TypeError(`Bad ${TOKEN}`, { cause: new Error(TOKEN) }), fields);
  const scrubbed = new Scrubber([TOKEN]).scrubError(error);
  expect(scrubbed).toMatchObject({ name: "TypeError", message: "Bad [redacted]", code: "E_BAD" });
  expect(inspect(scrubbed)).not.toContain(TOKEN);
});

describe("configured secrets", () => {
  function scrubWith({ env = {}, keys = {}, provider = {}, ...target }, text) {
    const config = { providers: { idle: provider }, targets: [{ type: "http", url: "http://127.0.0.1/", ...target }] };
    return new Scrubber(findConfiguredSecrets(config, env, keys)).scrub(text);
  }

  test.each([
    ["open-sesame", (X) => ({ provider: { api_key_env: "X" }, env: { X } })],
    ["open-sesame", (key) => ({ provider: { base_url: `http://127.0.0.1/v1?api-key=${key}` } })],
    [TOKEN, (key) => ({ provider: { base_url_env: "X" }, env: { X: `http://127.0.0.1/${key}/v1` } })],
    ["open-sesame", (key) => ({ auth: { secret_env: "X" }, env: { X: `Basic ${encodeBase64(`ann:${key}`)}` } })],
    ["open-sesame", (X) => ({ url: "http://127.0.0.1/?a=1&pat=${X}", env: { X } })],
    [TOKEN, (HOOK_ID) => ({ url: "http://127.0.0.1/${HOOK_ID}/ask", env: { HOOK_ID } })],
    ["h7x2k9q4", (X) => ({ url: "http://127.0.0.1/?t=${X}", env: { X } })],
    [TOKEN, (key) => ({ url: "${X}", env: { X: `http://127.0.0.1/?t=${key}` } })],
    [TOKEN, (key) => ({ url: "http://127.0.0.1${X}", env: { X: `/ask?t=${key}` } })],
    [`/${TOKEN}/x`, (AWS_SECRET_ACCESS_KEY) => ({ env: { AWS_SECRET_ACCESS_KEY } })],
    [TOKEN, (key) => ({ env: { NIGHTLY_WEBHOOK_URL: `http://127.0.0.1/services/T1/${key}` } })],
    [TOKEN, (key) => ({ env: { OTEL_EXPORTER_OTLP_HEADERS: `a=b,x-team=Bearer%20${key}` } })],
    ["open-sesame", (key) => ({ env: { DATABASE_URL: `postgres://ann:${key}@127.0.0.1/db` } })],
    [TOKEN, (private_key) => ({ env: { GOOGLE_CREDENTIALS: JSON.stringify({ private_key }) } })],
    [TOKEN, (CRM) => ({ keys: { CRM } })],
  ])("%#: %s is scrubbed", (secret, buildConfig) => {
    expect(scrubWith(buildConfig(secret), `Use ${secret} here`)).toBe("Use [redacted] here");
  });

  test.each(["lm-studio", "not-needed", "sk-no-key-required", "password", "postgres", "12345678", "your-api-key-here"])(
    "the placeholder key %s is kept",
    (X) => expect(scrubWith({ provider: { api_key_env: "X" }, env: { X, DB_PASSWORD: X } }, X)).toBe(X),
  );

  test.each([
    "production",
    "customer-support-agent",
    "gpt-4.1-mini-2025-04-14",
    "Meta-Llama-3.1-70B-Instruct",
    "us.anthropic.claude-3-5-sonnet-20241022-v2:0",
    "x7k2m9q4w8e1r5t3.example.com:8443",
    "https://agent.example.com/v2/ask?lang=en",
    "2024-10-21-preview",
    "ap-southeast-2",
  ])("the ordinary value %s is kept, from a URL's variable or the KeysSecret", (value) => {
    expect(scrubWith({ url: "http://127.0.0.1/${X}", env: { X: value }, keys: { Y: value } }, value)).toBe(value);
  });

  test.each(["anything", "changeme", "CHANGE_ME", "whatever", "example-key", "sample-key", "1234567890", "00000000"])(
    "the declared stand-in %s is kept",
    (X) => expect(scrubWith({ auth: { secret_env: "X" }, env: { X } }, X)).toBe(X),
  );

  test.each(["kqzvbnwrtplx", "sunshine", "4839201756", "483920175648392"])("the declared key %s is scrubbed", (X) => {
    const configs = [
      { provider: { api_key_env: "X" }, env: { X } },
      { auth: { secret_env: "X" }, env: { X } },
      { url: `http://127.0.0.1/?token=${X}` },
      { url: "http://127.0.0.1/?token=${X}", env: { X } },
      { url: `http://ann:${X}@127.0.0.1/` },
      { url: "http://ann:${X}@127.0.0.1/", env: { X } },
      { keys: { CRM_API_KEY: X } },
    ];
    expect(configs.map((config) => scrubWith(config, `Use ${X}`))).toEqual(configs.map(() => "Use [redacted]"));
  });

  test.each([
    ["KEY_COLUMN", "customer_id"],
    ["KEY_COLUMN", "address_line1"],
    ["GROUP_BY_KEY", "order_total"],
    ["GROUP_BY_KEY", "customer_key"],
    ["AUTH_SERVICE", "billing-service"],
    ["AUTH_TITLE", "Acme Support Portal"],
    ["TOKEN_EXPIRES_AT", "2027-03-31"],
    ["TOKEN_EXPIRES_AT", "2027-03-31T10:00:00Z"],
    ["TOKEN_EXPIRES_AT", "1806487200"],
    ["DB_PASSWORD", "warehouse"],
    ["EOS_TOKEN", "<|endoftext|>"],
    ["GOOGLE_APPLICATION_CREDENTIALS", "/Users/JohnDoe/MyApp2/credentials"],
  ])("the ambient variable %s=%s is kept", (name, value) => {
    expect(scrubWith({ env: { [name]: value } }, value)).toBe(value);
  });

  test.each([
    ["GROUP_BY_KEY", "#", TOKEN],
    ["GATEWAY_KEY", "#", "Xy7pQ2mL9vB4"],
    ["DB_PASSWORD", "#", "P@ssw0rd"],
    ["DB_PASSWORD_PROD", "#", "Summer2024"],
    ["CRM_API_KEY", "#", "kqzvbnwrtplx"],
    ["CRM_TOKEN", "#", "483920175648392"],
    ["AWS_SECRET_ACCESS_KEY", "#", "/Jalr7UtnFEMI/K7MDENG/bPxRfiCYzz"],
    ["STORAGE", "AccountName=a;AccountKey=#;EndpointSuffix=example.com", "Hh3Jj8Kk2Ll9Mm4Nn7Oo1=="],
    ["BUS", "Endpoint=sb://example.com/;SharedAccessKeyName=root;SharedAccessKey=#", TOKEN],
    ["DB", "Server=db;User Id=ann;Password=#;", "open sesame"],
    ["DB", "DSN=db;PWD={#}", "open;sesame"],
    ["DB", "host=db password=# user=ann", "open-sesame"],
    ["DB", "jdbc:postgresql://db/app?user=ann&password=#&ssl=true", "Summer2024"],
    ["DB", "sqlserver://db:1433;user=ann;password=#", "Summer2024"],
    ["CACHE", "cache:6380,password=#,ssl=True", TOKEN],
  ])("the ambient variable %s=%s loses %s", (name, template, secret) => {
    expect(scrubWith({ env: { [name]: template.replace("#", secret) } }, `Use ${secret}`)).toBe("Use [redacted]");
  });

  test("ordinary parts of a URL or a connection string are kept", () => {
    const env = {
      DATABASE_URL: "postgres://shop_dev:shop_dev@127.0.0.1/shop_dev",
      DB: "Database=shop_dev;Password=shop_dev",
      REPORT_URL: "http://127.0.0.1/?row_key=order_total",
    };
    const text = "shop_dev order_total returns-policy";
    expect(scrubWith({ env, url: "http://127.0.0.1/?topic_key=returns-policy" }, text)).toBe(text);
  });

  test.each([
    ["/workspaces/${KB}/ask", true],
    ["/ask?workspace_id=${KB}", true],
    ["/hooks/${KB}/ask", false],
    ["/workspaces/${KB}/ask?key=${KB}", false],
  ])("a UUID in %s is kept: %s", (path, isKept) => {
    const KB = "3f2b8c1e-7a4d-4e9b-b6c2-1d5e8f0a9c37";
    for (const source of ["env", "keys"]) {
      expect(scrubWith({ url: `http://127.0.0.1${path}`, [source]: { KB } }, KB)).toBe(isKept ? KB : "[redacted]");
    }
  });

  test("a path in a secret-named variable is kept, and so is a commit in a URL that no config names", () => {
    const env = { GOOGLE_APPLICATION_CREDENTIALS: "/etc/app/account.json", BUILD_URL: `http://127.0.0.1/${TOKEN}` };
    const text = Object.values(env).join(" ");
    expect(scrubWith({ env }, text)).toBe(text);
  });
});
