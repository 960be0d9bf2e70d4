import { expect, test } from "vitest";
import { buildCases, startAgentStack, YES } from "../support/agent-stack.ts";

const QUOTA = { status: 402 };
const NO = { answer: "no" };

async function setUp() {
  const parts = await startAgentStack({ cases: buildCases(2) });
  const get = async (path) => (await parts.stack.call("GET", path)).body;
  const getFigures = async () => (await get("/subagent-eval-aggregate?subagent=help")).aggregates[0];
  const resume = async (id) => {
    await parts.stack.call("POST", `/runs/${id}/resume`, {});
    await parts.stack.report([{ id }]);
  };
  return { ...parts, get, getFigures, resume };
}

test("a re-run that scores nothing leaves the version's results, comparison and export", async () => {
  const { stack, setReply, get, getFigures } = await setUp();
  const [{ config_version, label }] = (await stack.run({})).runs;
  setReply(() => QUOTA);
  await stack.run({});

  expect(await getFigures()).toMatchObject({ mean_passed: 1, completeness: "green", run_ids: [1] });
  expect((await get(`/verdict?baseline=run:1&candidate=${label}`)).counts.unchanged).toBe(2);
  const query = `subagent=help&config_version=${config_version}`;
  expect((await fetch(`${stack.url}/api/evaluations/evals/export-bundles-by-config-version?${query}`)).status).toBe(
    200,
  );
});

test("a resumed run's results are the latest, although a later run scored the same cases", async () => {
  const { stack, setReply, getFigures, resume } = await setUp();
  setReply(() => QUOTA);
  await stack.run({});
  setReply(() => NO);
  await stack.run({});
  expect(await getFigures()).toMatchObject({ mean_passed: 0, run_ids: [2] });

  setReply(() => YES);
  await resume(1);
  await expect.poll(getFigures).toMatchObject({ mean_passed: 1, run_ids: [1] });
});

test("an agent's failure is evidence, and replaces an earlier score", async () => {
  const { stack, setReply, getFigures } = await setUp();
  await stack.run({});
  setReply(() => ({ status: 500 }));
  await stack.run({});
  expect(await getFigures()).toMatchObject({ mean_passed: null, failed: 2 });
});

test("the Failed and Misses filters go by the latest result, not the highest version", async () => {
  const { stack, setReply, get } = await setUp();
  await stack.run({ revision: "low" });
  setReply((id) => (id === "c0" ? { status: 500 } : YES));
  await stack.run({ revision: "high" });
  setReply((id) => (id === "c1" ? { status: 500 } : YES));
  await stack.run({ revision: "low" });

  for (const query of ["show=failed", "show=imperfect", "show=failed&versions=1"]) {
    expect((await get(`/matrix?subagent=help&${query}`)).rows.map(({ case_id }) => case_id)).toEqual(["c1"]);
  }
});
