// biome-ignore-all lint/suspicious/noTemplateCurlyInString: a target's url uses this syntax
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hashTargetAddress } from "../../shared/runs/target-identity.ts";
import { ARTICLES, folderWith } from "../config-files/folders.ts";
import { captureRun, runGate } from "../gates/support.ts";
import { buildCases, startAgentStack, YES } from "../support/agent-stack.ts";
import { runCli } from "../support/cli.ts";
import { startLoopbackTarget } from "../support/loopback-target.ts";
import { ON_OPENAI, reportFolders, reportStack, rightAnswer, testProvider } from "../support/reports.ts";
import { openStack, scratchDir, testStack } from "../support/stack.ts";

async function expectSeparateVersions(stack, changeTarget, request = {}) {
  const first = await stack.run({ experiment: "same", ...request });
  changeTarget();
  const second = await stack.run({ experiment: "same", ...request });
  expect(second.runs[0].config_version).not.toBe(first.runs[0].config_version);
  const [pool] = (await stack.call("GET", "/experiment?name=same")).body.datasets;
  expect(pool).toMatchObject({ run_ids: [2], left_out_run_ids: [1] });
  return (await stack.call("GET", "/verdict?baseline=run:1&candidate=run:2")).body.config_changes;
}

test("another target.url is another version", async () => {
  const { stack, agent, editDataset } = await startAgentStack({ cases: buildCases(1) });
  const url = `${agent.url}/other`;
  const changes = await expectSeparateVersions(stack, () => editDataset({ target: { type: "http", url } }));
  expect(changes).toMatchObject([{ field: "url", baseline: agent.url, candidate: url }]);
});

test("another target.agent is another version, and going back finds the first again", async () => {
  const provider = await testProvider({ reply: () => "yes" });
  const files = { "prompts/Terse.md": "Be terse.", "prompts/Wordy.md": "Be wordy." };
  const { stack, editDataset } = await startAgentStack({ cases: buildCases(1), files, env: provider.env });
  const setAgent = (agent) => editDataset({ target: { type: "model", agent } });
  setAgent("Terse");
  const changes = await expectSeparateVersions(stack, () => setAgent("Wordy"), ON_OPENAI);
  expect(changes).toMatchObject([
    { field: "target", baseline: "Terse", candidate: "Wordy" },
    { field: "prompt.system" },
  ]);

  setAgent("Terse");
  const [again] = await stack.launch(ON_OPENAI);
  expect(again.config_version).toBe((await stack.call("GET", "/runs/1")).body.config_version);
});

test("an address from a variable is in the version, a key is not, and a run keeps to one address", async () => {
  const agent = await startLoopbackTarget(({ body }) => (body.case_id === "c0" ? YES : { status: 401 }));
  const dataset = { target: { type: "http", url: "${AGENT_URL}?key=${AGENT_KEY}" }, cases: buildCases(2) };
  const options = {
    configDir: folderWith({ "datasets/help.yaml": JSON.stringify(dataset) }),
    dataDir: await scratchDir(),
  };
  const first = await openStack({ ...options, env: { AGENT_URL: agent.url, AGENT_KEY: "first-key-1234" } });
  const { runs } = await first.run({});
  await first.stop();

  const env = { AGENT_URL: agent.url, AGENT_KEY: "second-key-5678" };
  const rotated = await openStack({ ...options, env });
  expect((await rotated.call("POST", "/plan", {})).body.plans[0].config_version).toBe(runs[0].config_version);
  await rotated.stop();

  const moved = await testStack({ ...options, env: { ...env, AGENT_URL: `${agent.url}/other` } });
  expect((await moved.call("POST", "/plan", {})).body.plans[0].config_version).toBeNull();
  expect(await moved.call("POST", "/runs/1/resume", {})).toMatchObject({
    status: 409,
    body: { detail: expect.stringContaining("AGENT_URL") },
  });
});

test("a new title makes an article's results stale", async () => {
  const { stack, configDir } = await reportStack(2);
  const { runs } = await stack.run({});
  const path = join(configDir, ARTICLES);
  writeFileSync(path, readFileSync(path, "utf8").replace('"Report 0"', '"Renamed"'));
  expect((await stack.report(runs)).results.map(({ stale }) => stale)).toEqual([true, false]);
});

test("a price edit is no win for a model", async () => {
  const { stack, configDir } = await reportStack(2);
  const setPrice = (price) =>
    writeFileSync(join(configDir, "prices.yaml"), `openai/own: { input: ${price}, output: ${price} }`);
  const overrides = { provider: "openai", model: "own" };
  setPrice(10);
  await captureRun(stack, { overrides, replicates: 1 });
  setPrice(5);
  const { report } = await runGate(stack, { overrides });
  const compared = (await stack.call("GET", "/verdict?baseline=run:1&candidate=run:2")).body;
  for (const { efficiency } of [report.verdict, compared]) {
    expect(efficiency.summary).toContain("the same cost");
    expect(efficiency.cost_usd.baseline).toBeGreaterThan(0);
  }
});

test("a price edit is no regression for an HTTP target's max_cost_usd", async () => {
  const cases = buildCases(1, { checks: [{ name: "cheap", max_cost_usd: 0.015 }] });
  const { stack, setReply, writeConfig } = await startAgentStack({ cases });
  setReply(() => ({ ...YES, usage: { model: "own", input_tokens: 1000, output_tokens: 0 } }));
  writeConfig("prices.yaml", { "openai/own": { input: 10, output: 10 } });
  await captureRun(stack);
  writeConfig("prices.yaml", { "openai/own": { input: 20, output: 20 } });
  const { gate, verdict } = (await runGate(stack)).report;
  expect([gate.exit_code, verdict.counts.gap]).toEqual([0, 1]);
  expect(verdict.efficiency.cost_usd).toMatchObject({ baseline: 0.02, candidate: 0.02 });
});

test("a launch that carries its plan's hash is refused once the plan has changed", async () => {
  const { stack, agent, editDataset } = await startAgentStack({ cases: buildCases(1) });
  await captureRun(stack);
  for (const [index, [planPath, launchPath]] of [
    ["/plan", "/runs"],
    ["/gates/plan", "/gates"],
  ].entries()) {
    const { plan_hash } = (await stack.call("POST", planPath, {})).body;
    expect((await stack.call("POST", launchPath, { plan_hash })).status).toBe(200);
    editDataset({ target: { type: "http", url: `${agent.url}/${index}` } });
    expect((await stack.call("POST", launchPath, { plan_hash })).status).toBe(409);
  }
});

test("a variable with a secret's name is part of the address when it holds the origin", async () => {
  const hashAddress = (url, value) =>
    hashTargetAddress({ kind: "assistant", target: { type: "http", url } }, { TOKEN_SERVICE: value });
  for (const url of ["${TOKEN_SERVICE}/ask", "https://${TOKEN_SERVICE}:8443/ask"]) {
    expect(hashAddress(url, "a.example")).not.toBe(hashAddress(url, "b.example"));
  }
  for (const url of ["https://user:${TOKEN_SERVICE}@a.example/ask", "https://a.example/${TOKEN_SERVICE}"]) {
    expect(hashAddress(url, "first")).toBe(hashAddress(url, "second"));
  }
});

test("a cost check whose baseline price is unknown today is stale, not an improvement", async () => {
  const cases = buildCases(1, { checks: [{ name: "cheap", max_cost_usd: 0.008 }] });
  const { stack, setReply, writeConfig } = await startAgentStack({ cases });
  const replyAs = (model) => setReply(() => ({ ...YES, usage: { model, input_tokens: 1000, output_tokens: 0 } }));
  writeConfig("prices.yaml", { "openai/own": { input: 10, output: 10 } });
  replyAs("own");
  await captureRun(stack);
  writeConfig("prices.yaml", { "openai/renamed": { input: 5, output: 5 } });
  replyAs("renamed");
  const { gate, verdict } = (await runGate(stack)).report;
  expect([gate.exit_code, verdict.counts.improvement]).toEqual([3, 0]);
});

test("a run that has answers is not resumed at another provider address, nor pooled with a run there", async () => {
  const first = await testProvider({ reply: (call) => (call.index === 0 ? rightAnswer(call) : { fault: "quota" }) });
  const second = await testProvider();
  const [, configDir, , dataDir] = await reportFolders(3);
  const before = await openStack({ configDir, dataDir, env: first.env });
  await before.run({ ...ON_OPENAI, experiment: "same" });
  await before.stop();

  const after = await testStack({ configDir, dataDir, env: second.env });
  const refusal = await after.call("POST", "/runs/1/resume", {});
  expect([refusal.status, refusal.body.detail]).toEqual([409, expect.stringContaining("provider's address")]);
  expect(second.calls).toEqual([]);

  await after.run({ ...ON_OPENAI, experiment: "same" });
  const { datasets, warnings } = (await after.call("GET", "/experiment?name=same")).body;
  expect(datasets).toMatchObject([{ run_ids: [2], left_out_run_ids: [1] }]);
  expect(warnings).toEqual([expect.stringContaining("at another provider address")]);
});

test("a guest with another price, model entry or provider address is refused", async () => {
  const { stack, provider } = await reportStack(2);
  const other = await testProvider();
  const [, configDir] = await reportFolders(2);
  const flags = ["run", "--provider", "openai", "--config", configDir, "--data", stack.dataDir];
  expect((await runCli([...flags, "--dry-run"], provider.env)).code).toBe(0);

  const ownModel = [...flags, "--model", "own"];
  writeFileSync(join(configDir, "prices.yaml"), "openai/own: { input: 9, output: 9 }");
  expect((await runCli(ownModel, provider.env)).stderr).toContain("another price on the server");
  writeFileSync(join(configDir, "models.yaml"), "openai/own: { max_output_tokens: 50 }");
  expect((await runCli(ownModel, provider.env)).stderr).toContain("than in your models.yaml");

  writeFileSync(
    join(configDir, "providers.yaml"),
    `openai: { protocol: openai, api_key_env: OPENAI_API_KEY, default_model: gpt-4.1-mini, base_url: "${other.env.OPENAI_BASE_URL}" }`,
  );
  const refusal = await runCli(flags, provider.env);
  expect([refusal.code, refusal.stderr]).toEqual([2, expect.stringContaining("Provider openai has another address")]);
  expect([provider.calls, other.calls]).toEqual([[], []]);
});
