import { expect, test } from "vitest";
import {
  commandOf,
  itemsReply,
  ON_OPENAI,
  reportNumberOf,
  reportStack,
  reports,
  rightAnswer,
  urlOf,
  writeReports,
} from "../support/reports.ts";

const aggregates = async (stack, query = "") =>
  (await stack.call("GET", `/subagent-eval-aggregate?subagent=cmdline${query}`)).body;
const results = async (stack, query = "") =>
  (await stack.call("GET", `/subagent-eval-results?subagent=cmdline${query}`)).body;

test("repeated URLs are replicates, which neither outweigh other cases nor fake coverage", async () => {
  const reply = (call) =>
    reportNumberOf(call) === 0 ? itemsReply("a b", "c d", "e f", "g h", "i j") : rightAnswer(call);
  const { stack } = await reportStack(3, { reply });
  await stack.run({ ...ON_OPENAI, cases: [urlOf(0), urlOf(0), urlOf(0), urlOf(1)] });
  expect(await aggregates(stack)).toMatchObject({
    eval_set_total: 3,
    aggregates: [{ total_articles: 2, raw_mae: 2, completeness: "amber", score_distribution: { exact: 1, over_2: 1 } }],
  });
  const { body } = await stack.call("GET", "/subagent-eval-version-articles?subagent=cmdline&config_version=2");
  expect(body).toEqual({ config_version: 2, urls: [urlOf(0), urlOf(1)], count: 2 });
});

test("a version's figures use each case's latest run, and earlier runs stay listed", async () => {
  const { stack, provider } = await reportStack(2, { reply: () => itemsReply() });
  await stack.run(ON_OPENAI);
  expect((await aggregates(stack)).aggregates[0].raw_mae).toBe(1);
  provider.replyWith(rightAnswer);
  await stack.run({ ...ON_OPENAI, cases: [urlOf(1)] });
  expect((await aggregates(stack)).aggregates).toMatchObject([
    { raw_mae: 0.5, completeness: "green", run_ids: [2, 1] },
  ]);
  expect((await results(stack)).results.map(({ execution_id, score }) => [execution_id, score])).toEqual([
    [3, 0],
    [2, -1],
    [1, -1],
  ]);
});

test("edits to the dataset reach history with no model call, and undoing them brings it back", async () => {
  const { stack, provider, configDir } = await reportStack(3);
  await stack.run(ON_OPENAI);
  const figures = async () => (await aggregates(stack)).aggregates[0];
  const original = await figures();
  const [first, second, third] = reports(3);

  await writeReports(configDir, [{ ...first, count: 4 }, { ...second, items: ["whoami /all"] }, third]);
  expect(await figures()).toMatchObject({ raw_mae: 1, mean_f1: 2 / 3 });
  expect((await results(stack)).results[1]).toMatchObject({
    missed_items: ["whoami /all"],
    extra_items: [commandOf(1)],
  });

  await writeReports(configDir, [{ ...first, content: "Rewritten." }, second]);
  expect(await figures()).toMatchObject({ total_articles: 2, completed: 1, completeness: "amber" });
  expect((await results(stack)).results).toMatchObject([{ score: 0 }, { stale: true, score: null }]);

  await writeReports(configDir, [first, second, third]);
  expect(await figures()).toEqual(original);
  expect(provider.calls).toHaveLength(3);
});

test("results and aggregates come in pages that join up", async () => {
  const { stack } = await reportStack(3);
  for (const model of ["strict", "broad"]) await stack.run({ overrides: { model } });
  const ids = [];
  let page = await results(stack, "&limit=2");
  for (; ; page = await results(stack, `&limit=2&before=${page.next_before}`)) {
    ids.push(...page.results.map(({ execution_id }) => execution_id));
    if (!page.next_before) break;
  }
  expect(ids).toEqual([6, 5, 4, 3, 2, 1]);
  expect(await results(stack, "&eval_run_id=1&counts_only=true")).toMatchObject({
    counts: { completed: 3 },
    results: [],
  });

  expect(await aggregates(stack, "&limit=1")).toMatchObject({ total_config_versions: 2, next_before: 2 });
  expect(await aggregates(stack, "&before=2")).toMatchObject({
    aggregates: [{ config_version: 1 }],
    next_before: null,
  });
  expect((await aggregates(stack, "&model=broad")).aggregates).toMatchObject([{ config_version: 2 }]);
});
