// biome-ignore-all lint/suspicious/noTemplateCurlyInString: a target's url uses this syntax

import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { fetchReport } from "../../cli/run-report.ts";
import { renderReport } from "../../shared/verdicts/reports/render.ts";
import { folderWith, HELP_DATASET } from "../config-files/folders.ts";
import { buildCase, buildCases, startAgentStack, YES } from "../support/agent-stack.ts";
import { startLoopbackTarget } from "../support/loopback-target.ts";
import { openStack, read, scratchDir, testStack } from "../support/stack.ts";
import { captureRun, decisionOf, runGate } from "./support.ts";

const NO = { answer: "no" };
const [, ...HEALTHY] = buildCases(3);

test.each([
  [
    "its prompt is edited",
    ({ editDataset }) => editDataset({ cases: [buildCase("c0", { prompt: "New?" }), ...HEALTHY] }),
  ],
  [
    "its check is loosened",
    ({ editDataset }) =>
      editDataset({ cases: [buildCase("c0", { checks: [{ name: "says", answer_contains: "no" }] }), ...HEALTHY] }),
  ],
  ["it is removed", ({ editDataset }) => editDataset({ cases: HEALTHY })],
  ["the target moves", ({ editDataset }) => editDataset({ target: { type: "http", url: "http://127.0.0.1:1/ask" } })],
  ["its dataset is deleted", ({ configDir }) => rmSync(join(configDir, "datasets/help.yaml"))],
])("a gate confirms a failing case although %s meanwhile", async (_change, edit) => {
  const parts = await startAgentStack({ cases: buildCases(3), files: { "datasets/other.yaml": HELP_DATASET } });
  const { stack, agent, setReply } = parts;
  await captureRun(stack, { datasets: ["help"] });
  const edited = Promise.withResolvers();
  setReply((id) => edited.promise.then(() => (id === "c0" ? NO : YES)));

  const { id } = await read(stack.api.gates.$post({ json: { datasets: ["help"] }, header: {} }));
  edit(parts);
  await stack.api.datasets.$get();
  edited.resolve();

  const { report, runs } = await decisionOf(stack, id);
  const { results } = await fetchReport(stack.api, runs, { asLaunched: true });
  expect(results.map(({ passed }) => passed)).toEqual([0, 1, 1]);
  expect(report.gate).toMatchObject({ exit_code: 1, reasons: [{ kind: "regression", case_id: "c0" }] });
  expect(agent.calls.filter(({ body }) => body.prompt === "About c0?")).toHaveLength(5);
});

test("a gated run has its gate's verdict wherever it is compared with the baseline", async () => {
  const { stack, setReply, editDataset } = await startAgentStack({ cases: buildCases(4) });
  await captureRun(stack);
  setReply((id, { nth }) => (id === "c0" || (id === "c1" && nth === 1) ? NO : YES));
  const { id, report, runs } = await runGate(stack, { experiment: "gated", revision: "next" });
  expect(report.verdict.counts).toMatchObject({ regression: 1, flake: 1 });
  expect(runs[0].gate_id).toBe(id);
  const compare = async (candidate) =>
    (await stack.call("GET", `/verdict?baseline=baseline&candidate=${candidate}`)).body;

  for (const candidate of [`run:${runs[0].id}`, runs[0].label, "gated"]) {
    const verdict = await compare(candidate);
    expect(verdict.cases).toEqual(report.verdict.cases);
    expect(verdict.gates).toMatchObject([{ id, decision: report.gate, is_current: true }]);
    expect(renderReport("text", { verdict })).toMatch(/\(confirmed\).*Gate failed\. 1 regression/s);
  }
  const { baseline } = (await stack.call("GET", "/experiment?name=gated")).body.overall;
  expect(baseline).toMatchObject({ counts: report.verdict.counts, gates: [{ id }] });

  editDataset({ cases: buildCases(5) });
  expect((await compare("gated")).gates).toMatchObject([{ id, is_current: false }]);
});

test("a gate that is restarted with another address does not confirm against that agent", async () => {
  let reply = YES;
  const [original, other] = [await startLoopbackTarget(() => reply), await startLoopbackTarget(() => YES)];
  const dataset = { target: { type: "http", url: "${AGENT_URL}" }, cases: buildCases(1) };
  const options = {
    configDir: folderWith({ "datasets/help.yaml": JSON.stringify(dataset) }),
    dataDir: await scratchDir(),
  };
  // The gate's own task fails until the restart, so no further replicate is launched before it.
  const wrapWorker = (worker) => async (event) => {
    const isGateTask = ({ body }) => JSON.parse(body).job.kind === "gate";
    const { batchItemFailures } = await worker({ Records: event.Records.filter((record) => !isGateTask(record)) });
    const deferred = event.Records.filter(isGateTask).map(({ messageId }) => ({ itemIdentifier: messageId }));
    return { batchItemFailures: [...batchItemFailures, ...deferred] };
  };
  const first = await openStack({ ...options, env: { AGENT_URL: original.url }, wrapWorker });
  await captureRun(first);
  reply = NO;
  const { id, runs } = await read(first.api.gates.$post({ json: {}, header: {} }));
  await first.report(runs);
  await first.stop();

  const { report } = await decisionOf(await testStack({ ...options, env: { AGENT_URL: other.url } }), id);
  expect(report.gate).toMatchObject({ exit_code: 3, reasons: [{ kind: "unconfirmed" }] });
  expect(other.calls).toEqual([]);
});

test("cancelling a gate's run cancels the gate, which then confirms nothing", async () => {
  const { stack, setReply } = await startAgentStack({ cases: buildCases(4), target: { limits: { concurrency: 1 } } });
  await captureRun(stack);
  const release = Promise.withResolvers();
  const secondCall = Promise.withResolvers();
  setReply(async (id) => {
    if (id !== "c0") {
      secondCall.resolve();
      await release.promise;
    }
    return { answer: "no" };
  });
  const gate = (await stack.call("POST", "/gates", {})).body;
  await secondCall.promise;
  await stack.call("POST", `/runs/${gate.runs[0].id}/cancel`);
  release.resolve();
  const getGate = async () => (await stack.call("GET", `/gates/${gate.id}`)).body;
  await vi.waitUntil(async () => (await getGate()).report, 20_000);
  expect(await getGate()).toMatchObject({ confirmation_runs: [], report: { gate: { exit_code: 3 } } });
});
