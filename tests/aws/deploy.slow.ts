import { execFile } from "node:child_process";
import { mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { unzipSync } from "fflate";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { HANDLER_NAMES } from "../../infra/builds.ts";
import { listenOnLoopback } from "../../infra/local/listener.ts";
import { PACKAGE_CONFIG } from "../../shared/config-files/folder.ts";
import { PACKAGE_ROOT } from "../../shared/package-root.ts";
import { runCli } from "../support/cli.ts";
import { startLoopbackProvider } from "../support/loopback-provider.ts";
import { connect } from "../support/mcp.ts";
import { reports, writeReports } from "../support/reports.ts";
import { ACCOUNT, REGION } from "./calls.ts";
import { startDeployment } from "./deployment.ts";
import { allows, neededFor } from "./permissions.ts";

// The tests are the steps of one story, in order.
const cleanup = new AsyncDisposableStack();
const { path: scratch } = cleanup.use(await mkdtempDisposable(join(tmpdir(), "plumbline-aws-")));
const data = join(scratch, "data");
let aws: Awaited<ReturnType<typeof startDeployment>>;
let signedIn: string;

const provider = cleanup.adopt(await startLoopbackProvider(), (each) => each.close());
const [cloudFormation, webhook] = [await startInbox(), await startInbox()];

async function startInbox() {
  const { server, url } = cleanup.adopt(await listenOnLoopback(0), (each) => each.close());
  const received = [];
  server.on("request", async (request, response) => {
    received.push({ method: request.method, headers: request.headers, body: await json(request) });
    response.end();
  });
  return { url, received };
}

async function cli(args: string[], { token = signedIn, config = PACKAGE_CONFIG } = {}) {
  const where = ["--server", aws.url, "--config", config, "--data", data, "--json"];
  const ended = await runCli([...args, ...where], { PLUMBLINE_TOKEN: token });
  expect(ended.code, `${ended.stderr}\n${aws.lambdas.api.log()}\n${aws.lambdas.worker.log()}`).toBe(0);
  return ended.json();
}

async function api(path: string, body?: object, status = 200) {
  const headers = { authorization: `Bearer ${signedIn}`, "content-type": "application/json" };
  const init = { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) };
  const response = await fetch(`${aws.url}/api/evaluations${path}`, init);
  expect(response.status, `${path} ${aws.lambdas.api.log()}`).toBe(status);
  return response.json();
}

/** CloudFormation's part of a custom resource. */
async function deployContent(RequestType: string, Key = aws.outputs.ContentKey) {
  const ids = { StackId: "stack", RequestId: "request", LogicalResourceId: "Content" };
  const ResourceProperties = { Bucket: aws.outputs.ContentBucket, Key };
  await aws.lambdas.publisher.invoke({ ...ids, RequestType, ResponseURL: cloudFormation.url, ResourceProperties });
  const { method, headers, body } = cloudFormation.received.pop();
  expect([method, headers["content-type"]]).toEqual(["PUT", undefined]);
  expect(body).toMatchObject(ids);
  return body;
}

const scoresOf = ({ results }) => results.map(({ url, actual_count, f1 }) => ({ url, actual_count, f1 }));

const plumbline = (...args: string[]) =>
  promisify(execFile)(process.execPath, [join(PACKAGE_ROOT, "bin/plumbline.js"), ...args, "--data", data, "--json"]);
let onLaptop: object[];

beforeAll(async () => {
  await plumbline("run", "--name", "base");
  onLaptop = scoresOf(JSON.parse((await plumbline("run", "--subagent", "cmdline")).stdout));
  await plumbline("baseline", "capture", "--experiment-name", "base");

  aws = await startDeployment(cleanup, scratch, ["-c", `data=${data}`]);
  const [client_id] = aws.handlers.api.variables.AUTH_CLIENT_IDS.split(",");
  signedIn = await aws.issuer.accessToken({ groups: ["admin"], client_id });
});
afterAll(() => cleanup.disposeAsync());

it("creates the stack", () => {
  expect(aws.status).toBe("CREATE_COMPLETE");
  expect(Object.keys(aws.handlers).sort()).toEqual(HANDLER_NAMES);
});

it("publishes the datasets and the baseline, and tells CloudFormation how it went", async () => {
  await aws.moto.send("s3", `/${aws.outputs.ContentBucket}/broken.plumbline`, { method: "PUT", body: "{" });
  expect(await deployContent("Create", "broken.plumbline")).toMatchObject({
    Status: "FAILED",
    Reason: expect.any(String),
  });
  const logged = JSON.parse(await vi.waitUntil(aws.lambdas.publisher.log));
  expect(logged).toMatchObject({ level: "ERROR", message: "Publishing failed", service: "plumbline-publisher" });
  for (const type of ["Create", "Update", "Delete"])
    expect(await deployContent(type)).toMatchObject({ Status: "SUCCESS" });
  expect((await api("/baseline")).datasets.map(({ dataset }) => dataset)).toContain("cmdline");
});

it("says what is wrong with a broken secret without quoting it, and takes the team's keys at once", async () => {
  const SecretId = aws.outputs.KeysSecret;
  const putKeys = (SecretString: string) =>
    aws.moto.json("secretsmanager", "secretsmanager.PutSecretValue", { SecretId, SecretString });
  await putKeys("OPENAI_API_KEY=sk-pasted");
  const keys = JSON.stringify({ ...provider.env, NIGHTLY_WEBHOOK_URL: webhook.url });
  const request = { datasets: ["cmdline"], overrides: { provider: "openai" } };
  const { detail } = await api("/plan", request, 503).finally(() => putKeys(keys));
  expect(detail).toMatch(/^The KeysSecret secret is not a JSON object/);
  expect(detail).not.toContain("sk-pasted");
  await api("/plan", request);
});

it("refuses a caller who has not signed in", async () => {
  expect((await fetch(`${aws.url}/api/evaluations/runs`)).status).toBe(401);
  expect((await fetch(`${aws.url}/mcp`, { method: "POST" })).status).toBe(401);
});

it("gates a CI job's run, with the scores that a laptop gets", async () => {
  const { secret: token } = await api("/tokens", { name: "ci", role: "operator" });
  const report = await cli(["run", "--subagent", "cmdline", "--gate"], { token });
  expect(onLaptop.length).toBeGreaterThan(0);
  expect(scoresOf(report)).toEqual(onLaptop);
  expect(report.verdict).toBeDefined();
});

it("calls a model with the secret's key, and keeps evidence that verifies", async () => {
  const { results } = await cli(["run", "--subagent", "cmdline", "--provider", "openai"]);
  expect(results.map(({ status }) => status)).toEqual(onLaptop.map(() => "completed"));
  expect(provider.calls[0].headers.authorization).toBe(`Bearer ${provider.env.OPENAI_API_KEY}`);

  const file = join(scratch, "bundle.json");
  await writeFile(file, JSON.stringify(await cli(["bundle", "export", String(results[0].execution_id)])));
  await cli(["bundle", "verify", file]);
});

it("zips a version's bundles in the worker", async () => {
  const [{ config_version }] = (await api("/runs")).runs;
  const path = `/evals/export-link?subagent=cmdline&config_version=${config_version}`;
  const link = await vi.waitUntil(async () => (await api(path)).download_url, { timeout: 120_000 });
  expect(new URL(link).hostname).toBe("127.0.0.1");
  const files = unzipSync(await (await fetch(link)).bytes());
  expect(Object.keys(files).length).toBeGreaterThanOrEqual(onLaptop.length);
});

it("serves an agent over MCP, the skill included", async () => {
  const { secret } = await api("/tokens", { name: "agent", audience: "mcp" });
  const { client, call } = await connect(aws.url, "2.x", { headers: { authorization: `Bearer ${secret}` } });
  expect((await call("list_eval_runs")).runs.length).toBeGreaterThan(1);
  const [{ name }] = (await client.listPrompts()).prompts;
  expect((await client.getPrompt({ name, arguments: {} })).messages[0].content.text).toContain("save_eval_diagnosis");
});

it("sweeps, and runs the night that the template schedules", async () => {
  const [sweep, nightly] = aws.resources
    .filter(({ Type }) => Type === "AWS::Scheduler::Schedule")
    .map(({ Properties }) => JSON.parse(Properties.Target.Input));
  await aws.lambdas.scheduler.invoke({ ...nightly, scheduled_at: new Date().toISOString(), webhook: true });
  await aws.lambdas.scheduler.invoke(sweep);
  await vi.waitUntil(() => webhook.received.length > 0, { timeout: 120_000, interval: 200 });
  expect(webhook.received[0].body.text).toMatch(/^Plumbline nightly .*pass/i);
  expect(aws.calls.filter(({ operation }) => operation === "Publish")).toMatchObject([{ status: 200 }]);
});

it("takes an admin's push, and prunes what has left the config", async () => {
  const config = await writeReports(join(scratch, "pushed"), reports(1));
  await cli(["config", "push"], { config });
  await cli(["dataset", "prune", "--subagent", "cmdline", "--yes"], { config });
  expect(aws.calls.some(({ service, operation }) => service === "s3" && operation === "DELETE")).toBe(true);
});

it.each(HANDLER_NAMES)("gives %s a role that allows every call that it made", (name) => {
  const needed = aws.calls.filter(({ caller }) => caller === name).flatMap(neededFor);
  expect(needed.length).toBeGreaterThan(0);
  expect(needed.filter((permission) => !allows(aws.handlers[name].statements, permission))).toEqual([]);
  console.log(
    `${name} made ${needed.length} calls: ${[...new Set(needed.map(({ action }) => action))].sort().join(" ")}`,
  );
});

it("would notice a call that a role does not allow", () => {
  const { statements } = aws.handlers.api;
  const table = `arn:aws:dynamodb:${REGION}:${ACCOUNT}:table/${aws.outputs.TableName}`;
  expect(allows(statements, { action: "dynamodb:Query", resource: table })).toBe(true);
  expect(allows(statements, { action: "dynamodb:Scan", resource: table })).toBe(false);
  expect(allows(statements, { action: "dynamodb:Query", resource: `${table}-other` })).toBe(false);
});

it("had no fault along the way", () => {
  expect(aws.faults).toEqual([]);
  for (const name of ["api", "mcp", "scheduler", "worker"]) expect(aws.lambdas[name].log()).toBe("");
});
