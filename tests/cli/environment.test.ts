// biome-ignore-all lint/suspicious/noTemplateCurlyInString: target.url uses this syntax
import { expect, test } from "vitest";
import { findMismatches } from "../../shared/providers/variable-digest.ts";
import { testDeployment } from "../access/deployment.ts";
import { captureRun } from "../gates/support.ts";
import { buildCases, startAgentStack, YES } from "../support/agent-stack.ts";
import { runCli } from "../support/cli.ts";
import { startLoopbackTarget } from "../support/loopback-target.ts";
import { reportStack } from "../support/reports.ts";
import { testStack } from "../support/stack.ts";

const TARGET = { url: "${AGENT_URL}/ask?pat=${GH_PAT}&variant=${VARIANT}", auth: { secret_env: "AGENT_SECRET" } };
const KEYS = { GH_PAT: "ghp_0123456789abcdefghij", AGENT_SECRET: "server-agent-secret" };

async function startHolder(fields = {}) {
  const agent = await startLoopbackTarget(() => YES);
  const env = { AGENT_URL: agent.url, VARIANT: "a", ...KEYS };
  return { ...(await startAgentStack({ target: TARGET, cases: buildCases(1), env, ...fields })), agent, env };
}

/** The variables of `env` for which a launch of `request` would be refused. */
async function listMismatches(stack, request, env) {
  const { body } = await stack.call("POST", "/plan/variables", request);
  return findMismatches(body, env).map(({ name }) => name);
}

test("a guest whose address or key differs from the holder's is refused, with nothing written or called", async () => {
  const { stack, agent, flags, env } = await startHolder();
  await captureRun(stack);
  const callCount = agent.calls.length;
  const outcomes = await Promise.all([
    runCli(["run", "--gate", ...flags], { AGENT_URL: `${agent.url}/broken` }),
    runCli(["run", "--dry-run", "--server", stack.url, ...flags], { AGENT_SECRET: "guest-agent-secret" }),
    runCli(["resume", "1", ...flags], { GH_PAT: "guest-token" }),
  ]);
  expect(outcomes).toMatchObject(
    ["AGENT_URL", "AGENT_SECRET", "GH_PAT"].map((name) => ({
      code: 2,
      stderr: expect.stringContaining(`${name} has another value on the server`),
    })),
  );
  expect(JSON.stringify(outcomes)).not.toMatch(/127\.0\.0\.1|agent-secret|ghp_|guest-token/);
  expect(agent.calls).toHaveLength(callCount);
  expect((await stack.call("GET", "/runs")).body.runs).toHaveLength(1);

  const unused = { OPENAI_API_KEY: "unused", EXAMPLE_ASSISTANT_MODEL: "unused", AGENT_SECRET: "" };
  expect((await runCli(["run", "--gate", ...flags], { ...env, ...unused })).code).toBe(0);
});

test("a required variable that only the guest sets is reported as missing on the server", async () => {
  const { flags, env } = await startHolder({ env: {} });
  const { code, stderr } = await runCli(["run", ...flags], env);
  expect([code, stderr]).toEqual([2, expect.stringContaining("AGENT_URL is set here but not on the server")]);
});

test("a server with sign-in compares addresses, and gives no digest that depends on a key", async () => {
  const { stack, flags, env } = await startHolder();
  const { url, call, apiToken } = await testDeployment(stack);
  const { secret } = await apiToken({ name: "ci", role: "viewer" });
  const other = { AGENT_URL: `${env.AGENT_URL}/other`, VARIANT: "b", GH_PAT: "other", AGENT_SECRET: "other" };
  const { code, stderr } = await runCli(["run", "--dry-run", "--server", url, ...flags], {
    ...other,
    PLUMBLINE_TOKEN: secret,
  });
  expect([code, stderr.match(/\w+(?= has another value)/g)]).toEqual([2, ["AGENT_URL", "VARIANT"]]);
  const { body } = await call(secret, "POST", "/plan/variables", { revision: "one" });
  expect(body.variables.map(({ name }) => name)).toEqual(["AGENT_URL", "VARIANT"]);

  const buildAddress = (key) => ({ AGENT_URL: `${env.AGENT_URL}/?pat=${key}&rest=` });
  const keyed = await testDeployment(stack, buildAddress(KEYS.GH_PAT));
  const digests = await keyed.call(await keyed.issuer.accessToken(), "POST", "/plan/variables", {});
  expect(findMismatches(digests.body, buildAddress("ghp_a_wrong_guess_at_it"))).toEqual([]);
});

test("the judge's variables and a default revision are compared", async () => {
  const judge = { provider: "lmstudio", model: "judge" };
  const { stack } = await startHolder({ judge });
  const env = { LMSTUDIO_BASE_URL: "http://127.0.0.1:1", LMSTUDIO_API_KEY: "key", TARGET_REVISION: "abc" };
  expect(await listMismatches(stack, {}, env)).toEqual(Object.keys(env));
  expect(await listMismatches(stack, { revision: "given" }, { TARGET_REVISION: "abc" })).toEqual([]);
});

test("only the variables of the launch's provider are compared", async () => {
  const signing = { AWS_ACCESS_KEY_ID: "dummy-id", AWS_SECRET_ACCESS_KEY: "dummy", AWS_DEFAULT_REGION: "us-east-1" };
  const { stack } = await reportStack(1, { env: { ...signing, AWS_BEARER_TOKEN_BEDROCK: "" } });
  const limits = (provider) => ({ PROVIDER_LIMITS: JSON.stringify({ [provider]: { concurrency: 1 } }) });
  for (const [provider, env, expected] of [
    ["builtin", { OPENAI_API_KEY: "other" }, []],
    ["openai", { OPENAI_API_KEY: "other", ANTHROPIC_API_KEY: "other", AWS_REGION: "eu-west-1" }, ["OPENAI_API_KEY"]],
    ["openai", limits("openai"), ["PROVIDER_LIMITS"]],
    ["openai", limits("anthropic"), []],
    ["bedrock", { ...signing, AWS_REGION: "us-east-1", AWS_DEFAULT_REGION: "eu-west-1" }, []],
    ["bedrock", { AWS_REGION: "eu-west-1", AWS_SESSION_TOKEN: "dummy" }, ["AWS_SESSION_TOKEN", "AWS_REGION"]],
    ["bedrock", { AWS_BEARER_TOKEN_BEDROCK: "dummy", AWS_ACCESS_KEY_ID: "other" }, ["AWS_BEARER_TOKEN_BEDROCK"]],
  ]) {
    expect(await listMismatches(stack, { overrides: { provider } }, env)).toEqual(expected);
  }
});

test("the example assistant's variables are compared for its dataset only", async () => {
  const stack = await testStack();
  const env = { EXAMPLE_ASSISTANT_URL: "http://127.0.0.1:1", EXAMPLE_ASSISTANT_MODEL: "small" };
  expect(await listMismatches(stack, {}, { ...env, OPENAI_API_KEY: "unused" })).toEqual(Object.keys(env));
  expect(await listMismatches(stack, { datasets: ["cmdline"] }, env)).toEqual([]);
});
