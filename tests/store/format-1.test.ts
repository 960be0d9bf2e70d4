import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { verifyBundle } from "../../shared/evidence/verify.ts";
import { outcomesOf, runGate } from "../gates/support.ts";
import { startLoopbackTarget } from "../support/loopback-target.ts";
import { scratchDir, testStack } from "../support/stack.ts";

/** Written by release 0.1.0: runs 1 (cmdline) and 2 (help) with three replicates, their baseline, and gated run 3. */
const FIXTURES = join(import.meta.dirname, "../fixtures/format-1");
const readFixture = (name) => gunzipSync(readFileSync(join(FIXTURES, `${name}.gz`)));

async function openFormat1Store(editConfig = (_directory) => {}) {
  const [configDir, dataDir] = [await scratchDir(), await scratchDir()];
  cpSync(join(FIXTURES, "config"), configDir, { recursive: true });
  editConfig(configDir);
  mkdirSync(join(dataDir, "local"));
  writeFileSync(join(dataDir, "local/stack-v1.sqlite"), readFixture("stack-v1.sqlite"));
  writeFileSync(join(dataDir, "baseline.json"), readFixture("baseline.json"));
  const agent = await startLoopbackTarget(() => ({ answer: "30 days" }));
  const stack = await testStack({ configDir, dataDir, env: { AGENT_URL: agent.url } });
  return { stack, agent, get: async (path) => (await stack.call("GET", path)).body };
}

test("stored results and the baseline are rescored, with no call and none lost", async () => {
  const { agent, get } = await openFormat1Store();
  const { results, aggregate } = await get("/runs/2/results");
  expect(results.slice(0, 3).map(({ case_id, checklist }) => [case_id, checklist])).toEqual([
    ["right", 1],
    ["wrong", 0],
    ["budgeted", 0.5],
  ]);
  expect(aggregate.coverage.executions).toMatchObject({ total: 9, scored: 9 });
  expect((await get("/runs/1/results")).aggregate).toMatchObject({ mean_f1: 1, completeness: "green" });

  const { datasets } = await get("/baseline");
  expect(datasets.map(({ aggregate }) => [aggregate.coverage.executions.scored, aggregate.mean_checklist])).toEqual([
    [6, null],
    [9, 0.5],
  ]);
  const verdict = await get("/verdict?baseline=baseline&candidate=run:3");
  expect(verdict).toMatchObject({ config_changes: [], gates: [{ decision: { exit_code: 0 } }] });
  expect((await get(`/gates/${verdict.gates[0].id}`)).report.verdict.counts.gap).toBe(2);
  expect(agent.calls).toEqual([]);
});

test("the old baseline gates a new run, and an added case gets no free pass", async () => {
  const { stack } = await openFormat1Store();
  const { report, runs } = await runGate(stack, { revision: "one" });
  expect(report.gate.exit_code).toBe(0);
  expect(outcomesOf(report.verdict)).toMatchObject({
    right: "unchanged",
    wrong: "gap",
    "https://example.org/a": "unchanged",
  });
  expect((await stack.report(runs)).results.find(({ case_id }) => case_id === "added").checklist).toBe(0);
});

test("an old result is stale once its article's title has changed", async () => {
  const { get } = await openFormat1Store((directory) => {
    const path = join(directory, "eval_articles_data/cmdline/articles.json");
    writeFileSync(path, readFileSync(path, "utf8").replace("First report", "Another title"));
  });
  const { results } = await get("/runs/1/results");
  expect(results.slice(0, 2).map(({ stale }) => stale)).toEqual([true, false]);
});

test("an old bundle verifies, and so does a new export of an old execution", async () => {
  const { get } = await openFormat1Store();
  expect(verifyBundle(JSON.parse(String(readFixture("bundle.json"))), "bundle.json").faults).toEqual([]);
  expect(verifyBundle(await get("/executions/8/bundle"), "export").faults).toEqual([]);
});
