import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { readEnvironment, readEnvironments } from "../../infra/environment.ts";
import { scratchDirectory } from "./clients.ts";

function read(settings: string) {
  const path = join(scratchDirectory(), "test.yaml");
  writeFileSync(path, `sign_in: { type: cognito, admin_email: lead@example.com }\n${settings}\n`);
  return readEnvironment(path);
}

it("keeps data unless told otherwise, and reads a bare account number as written", () => {
  expect(read("account: 012345678901")).toMatchObject({ account: "012345678901", retain_data: true });
});

it.each([
  ["retain_date: false", /test.yaml:2: unknown key "retain_date"/],
  ["max_workers: 1", /max_workers/],
  ["nightly: { time_zone: Mars/Olympus, max_cost_usd: 1 }", /nightly.time_zone: must be an IANA/],
  ["nightly: { at: '4 am', max_cost_usd: 1 }", /nightly.at: must be HH:MM/],
  ["nightly: { at: '04:00' }", /nightly.max_cost_usd: missing/],
  ["addresses: { OPENAI_API_KEY: sk-abc }", /addresses.OPENAI_API_KEY: .*keys belong in the secret$/],
  ["addresses: { AGENT_URL: 'https://me:pass@example.com' }", /addresses.AGENT_URL: must have no password/],
  ["nightly: { max_cost_usd: 1, webhook: 'https://example.com/hook' }", /nightly.webhook: .*in the secret/],
  ["addresses: { NIGHTLY_WEBHOOK_URL: 'https://example.com/hook' }", /NIGHTLY_WEBHOOK_URL: .*in the secret/],
  ["domain: { name: example.com, certificate_arn: 'arn:aws:acm:eu-west-1:1:certificate/a' }", /us-east-1/],
])("refuses %s", (settings, message) => {
  expect(() => read(settings)).toThrow(message);
});

it("reads one environment or all, and names them when asked for another", () => {
  expect([...readEnvironments("config").keys()]).toEqual(["dev", "prod"]);
  expect([...readEnvironments("config", "prod").keys()]).toEqual(["prod"]);
  expect(() => readEnvironments("config", "staging")).toThrow(/no staging.yaml; add it, or choose from: dev, prod/);
});
