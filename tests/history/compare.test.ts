import { expect, test, vi } from "vitest";
import { resolveReference, runsOfReference } from "../../shared/history/reference.ts";
import {
  itemsReply,
  reportNumberOf,
  reportStack,
  reports,
  rightAnswer,
  urlOf,
  writeReports,
} from "../support/reports.ts";

/** Run 1 is v2, on a model that is always right. Run 2 is v3, twice, on one that finds nothing in report 1. */
async function twoVersions() {
  const reply = (call) => (call.model === "worse" && reportNumberOf(call) === 1 ? itemsReply() : rightAnswer(call));
  const made = await reportStack(3, { reply });
  await made.stack.run({ overrides: { provider: "openai", model: "good" }, experiment: "good" });
  const cases = [urlOf(0), urlOf(1)];
  await made.stack.run({ overrides: { provider: "openai", model: "worse" }, experiment: "v1", replicates: 2, cases });
  return { ...made, get: async (path) => (await made.stack.call("GET", path)).body };
}

test("the history routes", async () => {
  const { stack, get } = await twoVersions();
  expect(await get("/subagent-eval-compare?subagent=CmdlineExtract&version_a=2&version_b=3")).toMatchObject({
    aggregate_a: { raw_mae: 0, perfect_matches: 2 },
    aggregate_b: { raw_mae: 0.5, perfect_matches: 1 },
    regressed: 1,
    unchanged: 1,
    articles: [{ url: urlOf(1), improvement: -1 }, { url: urlOf(0) }, { url: urlOf(2), change: null }],
  });
  expect((await stack.call("GET", "/subagent-eval-compare?subagent=cmdline&version_a=2&version_b=9")).status).toBe(404);
  expect((await get("/subagent-eval-models?subagent=cmdline")).models).toEqual([
    { name: "worse", config_count: 1 },
    { name: "good", config_count: 1 },
  ]);
  const { models_by_version } = await get("/config-versions-models?config_versions=3,99");
  expect(Object.keys(models_by_version)).toEqual(["3"]);
  expect(models_by_version[3]).toMatchObject({
    display_text: "openai/worse",
    agent_models: { CmdlineExtract_model: "worse" },
  });
  expect(await get("/subagent-eval-status/5")).toMatchObject({
    status: "completed",
    progress: { completed: 4, pending: 0, total: 4 },
    metrics: { accuracy: 0.5, mean_score: -0.5, perfect_matches: 1 },
    current_record: { url: urlOf(1), expected_count: 1, actual_count: 0, score: -1 },
  });
  expect((await stack.fetch(`${stack.url}/api/openapi.json`)).status).toBe(200);
});

test("a run, a version, a replicate and an experiment each name a side", async () => {
  const { stack, get } = await twoVersions();
  const verdictOf = (baseline, candidate) => get(`/verdict?baseline=${baseline}&candidate=${candidate}`);
  for (const sides of [
    ["1", "2"],
    ["v2", "v3"],
    ["good", "experiment:v1"],
    ["version:2", "run:2"],
  ]) {
    expect(await verdictOf(...sides)).toMatchObject({
      counts: { regression: 1, unchanged: 1, not_comparable: 1 },
      config_changes: [{ field: "model", baseline: "good", candidate: "worse" }],
    });
  }
  expect((await verdictOf("v2", "v3b")).cases[0].candidate.execution_ids).toEqual([7]);
  expect((await verdictOf("v2", "v1")).detail).toContain("write experiment:v1 or version:v1");
  expect((await verdictOf("v2", "version:v1")).detail).toContain("v1 has no runs");
  expect((await verdictOf("v2", "nothing")).detail).toContain('Nothing is called "nothing"');
  expect((await verdictOf("baseline", "v2")).detail).toContain("There is no baseline");

  const asVersion = await resolveReference(stack.services, "2", "version");
  expect((await runsOfReference(stack.services, asVersion)).map(({ id }) => id)).toEqual([1]);
});

test("rescore counts outdated scores, and applying it stores today's with no call", async () => {
  const { stack, provider, configDir } = await twoVersions();
  const rescore = async (query = "") =>
    (await stack.call("POST", `/subagent-eval-rescore?subagent=cmdline${query}`)).body;
  await writeReports(
    configDir,
    reports(3).map((report) => (report.n === 1 ? { ...report, items: [] } : report)),
  );
  expect(await rescore()).toMatchObject({ applied: false, outdated_results: 3 });
  expect(await rescore("&apply=true")).toMatchObject({ applied: true, outdated_results: 3 });
  await vi.waitUntil(async () => (await rescore()).outdated_results === 0, { timeout: 60_000 });
  expect(provider.calls).toHaveLength(7);
});
