import { randomBytes } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { watchBaseline } from "../../infra/local/baseline-watch.ts";
import {
  baselinePath,
  formatBaseline,
  packBaseline,
  parseBaseline,
  unpackBaseline,
} from "../../shared/baselines/file.ts";
import { assistantStack, captureRun, caseOf } from "../gates/support.ts";
import { read } from "../support/stack.ts";

const resultsOf = (stack) => read(stack.api.baseline.results.$get({ query: { subagent: "help" } }));
const capture = (stack) => stack.call("GET", "/baseline/capture?experiment=first");

test("it follows today's labels and a renamed case with no call, keeps its spend, and is no run", async () => {
  const { stack, calls, setCases } = await assistantStack(["relabelled", "renamed", "edited"]);
  await captureRun(stack);
  const before = await resultsOf(stack);
  expect(before.baseline.aggregate).toMatchObject({ mean_passed: 1, completeness: "green" });

  setCases([
    { ...caseOf("relabelled"), checks: [{ name: "says", answer_contains: "perhaps" }] },
    { ...caseOf("renamed"), id: "new-name" },
    { ...caseOf("edited"), prompt: "Another question?" },
  ]);
  const { baseline, results } = await resultsOf(stack);
  expect(results.filter(({ replicate }) => replicate === 1)).toMatchObject([
    { case_id: "edited", stale: true, passed: null },
    { case_id: "relabelled", passed: 0 },
    { case_id: "new-name", passed: 1, execution_id: 0 },
  ]);
  expect(baseline.totals).toEqual(before.baseline.totals);
  expect(baseline.aggregate.latency.total_ms).toBe(baseline.totals.time_ms);
  expect(calls).toHaveLength(9);
  expect((await stack.call("GET", "/runs")).body.runs).toHaveLength(1);
});

test("runs of one config pool as replicates; an earlier config and cases from the API stay out", async () => {
  const { stack } = await assistantStack(["a"]);
  expect((await stack.call("POST", "/datasets/help/case", caseOf("added"))).status).toBe(200);
  for (const revision of ["old", "new", "new"]) await stack.run({ experiment: "first", revision });
  const { baseline, warnings } = (await capture(stack)).body;
  expect(unpackBaseline(baseline).datasets.help).toMatchObject({
    config: { http_target: { revision: "new" } },
    cases: [{ case_id: "a", replicates: [{ status: "completed" }, { status: "completed" }] }],
  });
  expect(warnings[0]).toContain("mixes configs");
});

test("capture warns of cases that the judge never graded", async () => {
  const { stack } = await assistantStack(["a"], { grade: () => "good" });
  await stack.run({ experiment: "first", replicates: 3 });
  expect((await capture(stack)).body.warnings).toEqual([expect.stringContaining("no score on 1 cases")]);
});

test("capture refuses an infrastructure failure until it is resumed, and keeps a model failure and a skip", async () => {
  const { stack, behave } = await assistantStack(["down", "garbled", "skipped"]);
  behave(
    (id, { nth }) =>
      ({ garbled: { answer: 1 }, skipped: { skipped: "no index" } })[id] ?? (nth > 1 ? "yes" : { status: 404 }),
  );
  const { runs } = await stack.run({ experiment: "first" });
  expect(await capture(stack)).toMatchObject({
    status: 409,
    body: { detail: expect.stringContaining("plumbline resume 1") },
  });

  await stack.call("POST", "/runs/1/resume", {});
  await stack.report(runs);
  const { cases } = unpackBaseline((await capture(stack)).body.baseline).datasets.help;
  expect(cases.map(({ replicates }) => replicates[0].status)).toEqual(["completed", "failed", "skipped"]);
});

test("a broken file stops only what needs it, and an unchanged one is not imported twice", async () => {
  const { stack } = await assistantStack(["a"]);
  await captureRun(stack);
  const path = baselinePath(stack.dataDir);
  const text = readFileSync(path, "utf8");
  await resultsOf(stack);
  const writes = vi.spyOn(stack.services.table, "put");
  await watchBaseline(stack.services, { dataDir: stack.dataDir, warn() {} })();
  expect(writes).not.toHaveBeenCalled();

  writeFileSync(path, text.replace('"format_version": 2', '"format_version": 3'));
  expect((await stack.run({})).results[0].passed).toBe(1);
  expect(stack.warnings).toEqual([
    expect.stringContaining("baseline.json: format_version: this release reads formats 1 and 2"),
  ]);
  expect((await stack.call("POST", "/gates", {})).status).toBe(409);
  expect(await resultsOf(stack)).toMatchObject({ baseline: null, fault: expect.stringContaining("format_version") });

  writeFileSync(path, text);
  expect((await resultsOf(stack)).results).toHaveLength(3);
  rmSync(path);
  expect(await resultsOf(stack)).toMatchObject({ baseline: null, fault: null });
});

function withItems(items) {
  const { cmdline } = parseBaseline({ path: "", text: readFileSync(baselinePath("data"), "utf8") }).datasets;
  const [entry] = cmdline.cases;
  const cases = [{ ...entry, replicates: [{ ...entry.replicates[0], output: { items } }] }];
  return { format_version: 1, datasets: { cmdline: { ...cmdline, cases } } };
}

test("the file holds any output exactly", async () => {
  const empty = withItems([]);
  await fc.assert(
    fc.property(fc.array(fc.jsonValue({ maxDepth: 4 })), (items) => {
      empty.datasets.cmdline.cases[0].replicates[0].output = { items };
      const parsed = parseBaseline({ path: "baseline.json", text: formatBaseline(empty) });
      expect(JSON.stringify(parsed)).toBe(JSON.stringify(empty));
    }),
  );
});

test("output that cannot be scored, and a baseline too large to send, are refused by name", () => {
  expect(() => unpackBaseline(packBaseline(withItems("none")))).toThrow(
    /cases.0.replicates.0.output: cannot be scored/,
  );
  expect(() => packBaseline(withItems([randomBytes(4e6).toString("base64")]))).toThrow(
    /one request or reply holds 5 MB/,
  );
});
