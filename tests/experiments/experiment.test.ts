import { expect, test } from "vitest";
import { assistantStack, captureRun, caseOf } from "../gates/support.ts";
import { read, testStack } from "../support/stack.ts";

const experimentOf = (stack, name) => read(stack.api.experiment.$get({ query: { name } }));

test("deltas are over common cases, spend is summed, and an earlier config is left out by name", async () => {
  const { stack, behave, setCases } = await assistantStack(["a", "b", "skipped"]);
  await captureRun(stack);
  setCases(["a", "b", "skipped", "new"].map(caseOf));
  const usage = { model: "gpt-4.1-mini", input_tokens: 1000, output_tokens: 500 };
  behave((id) => (id === "skipped" ? { skipped: "no index" } : { answer: id === "a" ? "yes" : "no", usage }));
  for (const revision of ["old", "new", "new"]) await stack.run({ experiment: "team/branch", revision });

  const { datasets, overall, warnings } = await experimentOf(stack, "team/branch");
  expect(datasets).toMatchObject([
    {
      status: "completed",
      run_ids: [3, 4],
      left_out_run_ids: [2],
      totals: { executions: 8 },
      aggregate: { coverage: { cases: { scored: 3, skipped: 1 } } },
      baseline: { difference: { cases: 2, baseline: 1, delta: -0.5 }, totals: { executions: 9, cost_usd: null } },
    },
  ]);
  expect(overall).toMatchObject({ run_count: 2, scored_cases: 3, totals: { tokens: 9000 } });
  expect(overall.score).toBeCloseTo(1 / 3, 9);
  expect(overall.totals.cost_usd).toBeCloseTo(6 * 0.0012, 9);
  expect(warnings).toEqual([expect.stringContaining("mixes configs")]);
});

test("the overall score weighs every case alike, and the list is paged from the latest", async () => {
  const stack = await testStack();
  await stack.run({ experiment: "both", datasets: ["cmdline", "windows_services"] });
  // Another agent's prompt makes a new version, and the same config for cmdline.
  const overrides = { prompts: { windows_services: { user: "Look twice." } } };
  await stack.run({ experiment: "other", datasets: ["windows_services"] });
  await stack.run({ experiment: "both", datasets: ["cmdline", "windows_services"], overrides });

  const { datasets, overall } = await experimentOf(stack, "both");
  expect(datasets.map(({ run_count }) => run_count)).toEqual([2, 1]);
  const total = datasets.reduce((sum, { aggregate }) => sum + aggregate.mean_f1 * aggregate.scored_articles, 0);
  expect(overall.score).toBeCloseTo(total / overall.scored_cases, 9);
  expect(overall.baseline).toBeNull();

  const first = await read(stack.api.experiments.$get({ query: { limit: 1 } }));
  const second = await read(stack.api.experiments.$get({ query: { limit: 1, before: first.next_before } }));
  expect([first.experiments[0].name, second.experiments[0].name, second.next_before]).toEqual(["both", "other", null]);
  expect((await stack.call("GET", "/experiment?name=nothing")).status).toBe(404);
});
