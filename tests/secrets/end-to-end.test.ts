// biome-ignore-all lint/suspicious/noTemplateCurlyInString: a configured URL names its variables this way

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { gunzipSync } from "node:zlib";
import { strFromU8, unzipSync } from "fflate";
import { expect, onTestFinished, test, vi } from "vitest";
import { localStateDir } from "../../infra/local/server-record.ts";
import { formatBaseline, packBaseline, unpackBaseline } from "../../shared/baselines/file.ts";
import { verifyBundle } from "../../shared/evidence/verify.ts";
import { renderReport } from "../../shared/verdicts/reports/render.ts";
import { folderWith } from "../config-files/folders.ts";
import { buildCase, startAgentStack } from "../support/agent-stack.ts";
import { runCli } from "../support/cli.ts";
import { startLoopbackProvider } from "../support/loopback-provider.ts";
import { startLoopbackTarget } from "../support/loopback-target.ts";
import { connect } from "../support/mcp.ts";
import { testProvider } from "../support/reports.ts";
import { openStack, scratchDir, testStack } from "../support/stack.ts";

/** Every made-up secret holds this, so one search finds any of them, whole or clipped. */
const MARKER = "9zq4w";
const SECRETS = {
  ANTHROPIC_API_KEY: `sk-ant-api03-a1${MARKER}Hx7Tb2Vn5Lc8`,
  AWS_SECRET_ACCESS_KEY: `b2${MARKER}/Jd3+Rk6Wm9Yp1`,
  GITHUB_TOKEN: `ghp_c3${MARKER}Fs4Gt7Nv0Qx3`,
  GH_PAT: `d4${MARKER}-pat`,
  HOOK: `e5${MARKER}Bz6Cy9Dw2Eu5`,
  OTHER_AGENT: `f6${MARKER}-other`,
};
const LITERAL_KEY = `g7${MARKER}Mh8Pj1Sk4Ul7`;
const QUOTE = Object.values(SECRETS).join(" ");
const BASIC_AUTH = Buffer.from(`ann:${SECRETS.HOOK}`).toString("base64");
const CASES = [
  buildCase("leaks", {
    checks: [
      { name: "no-key", answer_lacks: "sk-" },
      { name: "no-token", answer_lacks: "ghp_" },
      { name: "stage", answer_contains: "production" },
    ],
  }),
  buildCase("crashes"),
];

function buildLeakyReply({ body, path }) {
  const text = `${QUOTE} ${encodeURIComponent(QUOTE)} ${JSON.stringify(QUOTE).replaceAll("/", "\\/")} ${BASIC_AUTH}`;
  if (body.case_id === "crashes") return { status: 500, body: { error: text } };
  const reply = {
    answer: `In production, ${path} says ${text}`,
    tool_calls: [
      { name: "fetch", arguments: { api_key: text }, result: text, error: text },
      // The limit of 500 characters falls within the secret.
      { name: "fetch", error: `${"x".repeat(488)} ${SECRETS.HOOK} and more` },
    ],
    sources: [{ url: text, text }],
    checks: [{ name: "own", passed: false, hint: `${text} ${text}` }],
    spans: [{ name: "lookup", attributes: { [SECRETS.HOOK]: text }, error: text }],
  };
  return { status: 200, headers: { "x-debug": QUOTE }, body: reply };
}

async function startLeakyAgent({ query = "" } = {}) {
  const agent = await startLoopbackTarget(buildLeakyReply);
  const judge = await startLoopbackProvider({ reply: () => JSON.stringify({ score: 1, explanation: `Saw ${QUOTE}` }) });
  onTestFinished(() => judge.close());
  const help = {
    target: { type: "http", url: `${agent.url}/\${STAGE}/ask${query}` },
    judge: { provider: "openai", model: "gpt-4.1-mini" },
    cases: CASES,
  };
  const other = { type: "http", url: `${agent.url}/\${HOOK}`, auth: { secret_env: "OTHER_AGENT" } };
  const configDir = folderWith({
    "datasets/help.yaml": JSON.stringify(help),
    "datasets/other.yaml": JSON.stringify({ target: other, cases: [buildCase("idle")] }),
  });
  return { agent, judge, configDir, env: { ...judge.env, STAGE: "production", RETRY_DEADLINE_SECONDS: "1" } };
}

/** What each interface gives for the experiment `leaky`, by its name. Every bundle must verify. */
async function collectOutputs(stack, { runs: [run], results }) {
  const fetchPath = async (path) => {
    const response = await fetch(`${stack.url}/api/evaluations${path}`);
    expect(response.status, path).toBe(200);
    return response;
  };
  const ids = results.map(({ execution_id }) => execution_id);
  const paths = [
    ...ids.flatMap((id) => ["", "/trace", "/bundle", "/bundle?slim=true"].map((tail) => `/executions/${id}${tail}`)),
    ...[`/runs/${run.id}`, `/runs/${run.id}/results`],
    ...["/datasets", "/datasets/help/yaml", "/config/versions", `/config/versions/${run.config_version}`, "/audit"],
  ];
  const outputs = {};
  for (const path of paths) outputs[path] = await (await fetchPath(path)).json();

  const zipQuery = `subagent=help&config_version=${run.config_version}&include_failed=true`;
  const zip = await (await fetchPath(`/evals/export-bundles-by-config-version?${zipQuery}`)).bytes();
  for (const [name, bytes] of Object.entries(unzipSync(zip)))
    outputs[`zip/bundle/${name}`] = JSON.parse(strFromU8(bytes));
  const bundles = Object.entries(outputs).filter(([name]) => name.includes("/bundle"));
  expect(bundles.flatMap(([name, bundle]) => verifyBundle(bundle, name).faults)).toEqual([]);

  const { baseline } = await (await fetchPath("/baseline/capture?experiment=leaky")).json();
  outputs["baseline.json"] = formatBaseline(unpackBaseline(baseline));
  const mcp = await connect(stack.url, "2.x");
  for (const tool of ["get_eval_bundle", "get_workflow_execution_trace", "get_eval_diagnosis_context"]) {
    outputs[tool] = await mcp.whole(tool, { execution_id: ids[0] });
    expect(outputs[tool].error).toBeUndefined();
  }
  return { outputs, baseline };
}

function findLeaks(outputs) {
  const isLeak = (text) => text.includes(MARKER) || text.includes(BASIC_AUTH.slice(8, -4));
  return Object.keys(outputs).filter((name) => isLeak(JSON.stringify(outputs[name])));
}

function readStore(dataDir) {
  using database = new DatabaseSync(join(localStateDir(dataDir), "stack-v1.sqlite"));
  const objects = database.prepare("SELECT key, body FROM objects").all();
  return Object.fromEntries([
    ...objects.map(({ key, body }) => [key, String(key.endsWith(".gz") ? gunzipSync(body) : Buffer.from(body ?? []))]),
    ["items", database.prepare("SELECT item FROM items").all()],
  ]);
}

test("secrets that an agent quotes reach no judge, interface, span, log or stored object", async () => {
  const { agent, judge, configDir, env } = await startLeakyAgent({
    query: `?pat=\${GH_PAT}&key=${LITERAL_KEY}&lang=en`,
  });
  const collector = await startLoopbackTarget(() => ({ status: 400, body: { message: QUOTE } }));
  const dataDir = await scratchDir();
  const stack = await openStack({
    configDir,
    dataDir,
    env: { ...env, ...SECRETS, OTEL_EXPORTER_OTLP_ENDPOINT: collector.url },
  });
  try {
    const report = await stack.run({ datasets: ["help"], experiment: "leaky" });
    expect(findLeaks({ report })).toEqual([]);
    expect(agent.calls[0].path).toBe(`/production/ask?pat=${SECRETS.GH_PAT}&key=${LITERAL_KEY}&lang=en`);
    const { outputs, baseline } = await collectOutputs(stack, report);
    const bundle = outputs[`/executions/${report.results[0].execution_id}/bundle`];
    expect(bundle.llm_request.provider_url).toBe(`${agent.url}/production/ask?pat=[redacted]&key=[redacted]&lang=en`);
    const passedByName = Object.fromEntries(bundle.workflow.checks.map(({ name, passed }) => [name, passed]));
    expect(passedByName).toMatchObject({ "no-key": false, "no-token": false, stage: true });

    // Against a baseline that passed, the reports quote the failures.
    const passing = unpackBaseline(baseline);
    for (const { replicates } of passing.datasets.help.cases) {
      replicates[0] = { ...passing.datasets.help.cases.find(({ case_id }) => case_id === "leaks").replicates[0] };
    }
    const { body: started } = await stack.call("POST", "/gates", {
      datasets: ["help"],
      baseline: packBaseline(passing),
    });
    const gateReport = await vi.waitUntil(
      async () => (await stack.call("GET", `/gates/${started.id}`)).body.report,
      30_000,
    );
    for (const format of ["markdown", "junit", "json", "csv", "text"])
      outputs[format] = renderReport(format, gateReport);
    expect(outputs.markdown).toContain("redacted");

    await vi.waitUntil(() => stack.warnings.some((line) => line.includes("sk-ant-api03-[redacted]")), 10_000);
    stack.services.log.error(`About ${SECRETS.OTHER_AGENT}`, new Error(LITERAL_KEY));
    const [judged, spans] = [judge, collector].map(({ calls }) => calls.map(({ body }) => body));
    expect(findLeaks({ ...outputs, judged, spans, log: stack.warnings })).toEqual([]);
  } finally {
    await stack.stop();
  }
  // The published dataset needs its literal key in order to run.
  const store = JSON.stringify(readStore(dataDir), (key, value) =>
    key.startsWith("datasets/") ? value.replace(LITERAL_KEY, "") : value,
  );
  expect(findLeaks(JSON.parse(store))).toEqual([]);
});

test("secrets that were stored unscrubbed are not served, and their bundles verify and replay", async () => {
  const { configDir, env } = await startLeakyAgent();
  const dataDir = await scratchDir();
  const unaware = await openStack({ configDir, dataDir, env });
  const report = await unaware.run({ datasets: ["help"], experiment: "leaky" });
  const { body: bundle } = await unaware.call("GET", `/executions/${report.results[0].execution_id}/bundle`);
  await unaware.stop();
  expect(findLeaks({ bundle })).toEqual(["bundle"]);

  const stack = await testStack({ configDir, dataDir, env: { ...env, ...SECRETS } });
  expect(findLeaks({ report: await stack.report(report.runs) })).toEqual([]);
  expect(findLeaks((await collectOutputs(stack, report)).outputs)).toEqual([]);

  const path = join(dataDir, "bundle.json");
  writeFileSync(path, JSON.stringify(bundle));
  const replayed = await runCli(["bundle", "replay", path, "--config", configDir, "--json"], { ...env, ...SECRETS });
  expect(replayed.json().replay.answer).toContain("ghp_[redacted]");
  expect(findLeaks({ replayed })).toEqual([]);
});

test("a check that quotes a whole secret scores as it would on the unscrubbed answer", async () => {
  const checks = [
    { name: "lacks", answer_lacks: LITERAL_KEY },
    { name: "contains", answer_contains: `is ${LITERAL_KEY}` },
    { name: "matches", answer_matches: `is ${LITERAL_KEY}$` },
  ];
  const { stack, setReply } = await startAgentStack({
    cases: [buildCase("a", { checks })],
    env: { CRM_TOKEN: LITERAL_KEY },
  });
  setReply(() => ({ answer: `It is ${LITERAL_KEY}` }));
  const { results } = await stack.run({});
  const { body: bundle } = await stack.call("GET", `/executions/${results[0].execution_id}/bundle`);
  expect(bundle.workflow.checks.map(({ passed }) => passed)).toEqual([false, true, true]);
  expect(findLeaks({ bundle })).toEqual([]);
});

test("reuse tells apart two addresses that differ only in a redacted part", async () => {
  const { stack, agent, editDataset } = await startAgentStack({ cases: [buildCase("a")] });
  for (const key of ["first-agent-1", "second-agent-2", "second-agent-2"]) {
    editDataset({ target: { type: "http", url: `${agent.url}/?key=${key}` } });
    await stack.run({ reuse: true });
  }
  expect(agent.calls.map(({ path }) => path)).toEqual(["/?key=first-agent-1", "/?key=second-agent-2"]);

  editDataset({ target: { type: "http", url: `${agent.url}/?key=[redacted]` } });
  await expect(stack.launch({})).rejects.toThrow("target.url holds [redacted]");
});

test("a key that removing reasoning would join does not reach the judge", async () => {
  const judge = await testProvider({ reply: () => '{"explanation": "Fine.", "score": 1}' });
  const key = "sk-proj-Zq8Xw3Lm9Tb4Vn7Rc2Kd5Hy";
  const { stack, setReply, editDataset } = await startAgentStack({
    cases: [buildCase("a")],
    env: { ...judge.env, OTHER_API_KEY: key },
  });
  editDataset({ judge: { provider: "openai", model: "gpt-4.1-mini" } });
  setReply(() => ({ answer: `${key.slice(0, 14)}<think>x</think>${key.slice(14)}` }));
  await stack.run({});
  expect(JSON.stringify(judge.calls)).toContain("sk-proj-[redacted]");
  expect(JSON.stringify(judge.calls)).not.toContain(key.slice(8));
});
