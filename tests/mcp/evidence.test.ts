import { expect, test } from "vitest";
import { getBundle } from "../../shared/evidence/build.ts";
import { PROPOSAL } from "../diagnosis/fixtures.ts";
import { connect, connectCold, joinPages, type SDKS } from "../support/mcp.ts";
import { commandOf, reportStack, reports, urlOf, writeReports } from "../support/reports.ts";
import { CONFIRMED, obedient, WORSE_PROMPT } from "./loop.ts";

/** Execution 2, of report 1, misses its command. */
async function afterRun(entries = reports(5), sdk: (typeof SDKS)[number] = "2.x") {
  const { stack, configDir } = await reportStack(1, { reply: obedient });
  await writeReports(configDir, entries);
  const mcp = await connect(stack.url, sdk);
  await mcp.call("run_eval", { ...WORSE_PROMPT, ...CONFIRMED });
  await mcp.completed("v2");
  const save = async (fields = {}) => {
    const { evidence_sha256 } = await mcp.call("get_eval_diagnosis_context", { execution_id: 2 });
    const request = { execution_id: 2, diagnosis: PROPOSAL, evidence_sha256, ...CONFIRMED };
    return mcp.call("save_eval_diagnosis", { ...request, ...fields });
  };
  return { ...mcp, stack, configDir, save };
}

function withLongReport(line: string) {
  const entries = reports(2);
  entries[1].content = `${line.repeat(135_000 / Buffer.byteLength(line))}\n${entries[1].content}`;
  return entries;
}

test.for([
  ["1.x", 'It wrote "C:\\Users\\Public\\a.dll".\n'],
  ["2.x", "攻撃者は侵入した。😀\n"],
] as const)("a 135 KB article can be diagnosed from page 1, and read whole (%s)", async ([sdk, line]) => {
  const entries = withLongReport(line);
  const { stack, pages, whole, save } = await afterRun(entries, sdk);
  const all = await pages("get_eval_diagnosis_context", { execution_id: 2 });
  expect(all.length).toBeLessThanOrEqual(5);
  expect(all[0].page.cut.map(({ path }) => path)).toEqual([["bundle", "inputs", 0, "text"]]);
  expect(all[0].analysis.missed[0].passage).toContain(commandOf(1));
  expect(joinPages(all).bundle.inputs[0].text).toBe(entries[1].content);
  expect(await whole("get_eval_bundle", { execution_id: 2, slim: false })).toEqual(await getBundle(stack.services, 2));
  expect((await save()).saved).toBe(true);
});

test("any instance gives the same pages, and none mixes the evidence of two moments", async () => {
  const entries = withLongReport("Nothing happened.\n");
  const { stack, call, pages, configDir } = await afterRun(entries);
  const cold = await connectCold(stack.services);
  const [name, subject] = ["get_eval_diagnosis_context", { execution_id: 2 }];
  const before = await pages(name, subject);
  expect(await cold.pages(name, subject)).toEqual(before);

  const cursor = before[0].page.next_cursor;
  expect((await call(name, { ...subject, cursor: "2" })).error).toMatch(/^cursor: /);
  expect((await call(name, { ...subject, cursor: `9${cursor}` })).error).toMatch(/^cursor: this reply has \d pages/);
  await writeReports(configDir, [entries[0], { ...entries[1], items: [] }]);
  expect(await call(name, { ...subject, cursor })).toEqual(before[1]);
  expect((await cold.call(name, { ...subject, cursor })).error).toContain("changed since page 1");
});

test("a save names the field to fix, refuses stale evidence, and appends", async () => {
  const { call, save } = await afterRun();
  expect((await save({ diagnosis: { ...PROPOSAL, confidence: 2 } })).error).toContain("confidence");
  expect((await save({ agent_name: "RegistryExtract" })).error).toMatch(/^agent_name: /);
  expect(await save({ evidence_sha256: "0".repeat(64) })).toMatchObject({
    saved: false,
    context_refresh_required: true,
    current_evidence_sha256: expect.stringMatching(/^[0-9a-f]{64}$/),
  });
  expect((await call("list_eval_diagnoses", { execution_id: 2 })).count).toBe(0);

  await save({ slim: true, include_langfuse: true });
  await save({ execution_id: "2", diagnosis: JSON.stringify({ ...PROPOSAL, summary: "On second thoughts." }) });
  const { diagnoses } = await call("list_eval_diagnoses", { execution_id: 2 });
  expect(diagnoses.map(({ summary }) => summary)).toEqual(["On second thoughts.", PROPOSAL.summary]);
});

test("the bundle tools give faults first, and name whatever they leave out", async () => {
  const { call, whole, save, completed } = await afterRun();
  const ids = (rows) => rows.map(({ execution_id }) => execution_id);
  const run = await whole("get_eval_run", { run: "v2" });
  expect(run).toMatchObject({ config_version: 2, matched_records: 5, exported_count: 3, skipped_count: 2 });
  expect([ids(run.items), ids(run.skipped)]).toEqual([
    [2, 1, 3],
    [4, 5],
  ]);
  expect(run.items[0].bundle).toMatchObject({ slim_applied: true, workflow: { missed_items: [commandOf(1)] } });
  for (const article_id of [run.skipped[1].article_id, String(run.skipped[1].article_id), urlOf(4)]) {
    expect(ids((await whole("get_eval_run", { run: "v2", article_id })).items)).toEqual([5]);
  }
  expect((await call("get_eval_run", { run: "v2", article_id: 7 })).error).toMatch(/^article_id: /);

  await save();
  await call("run_eval", { ...WORSE_PROMPT, cases: [urlOf(0)], ...CONFIRMED });
  await completed("v2");
  const version = await whole("get_eval_bundles_by_config", { config_version: 2, subagent: "cmdline", max_bundles: 2 });
  expect([ids(version.items), version.matched_records]).toEqual([[2, 6], 6]);
  expect((await whole("export_diagnosed_eval_bundles", { config_version: "v2" })).items).toMatchObject([
    { execution_id: 2, diagnoses: [PROPOSAL] },
  ]);

  const trace = await call("get_workflow_execution_trace", { execution_id: 2 });
  expect(trace.spans.length).toBeGreaterThan(1);
  const article = await whole("get_article_eval_bundle", { article_id: urlOf(1), include_trace: true });
  expect(article.items).toMatchObject([{ execution_id: 2, trace }]);
  expect(ids((await whole("get_article_eval_bundle", { article_id: urlOf(0) })).items)).toEqual([6]);
});

test("a dataset's cases are listed, and its labels audited", async () => {
  const [first, second] = reports(2);
  const { call } = await afterRun([first, { ...second, items: ["whoami /all"] }]);
  expect((await call("list_eval_datasets", { dataset: "CmdlineExtract" })).cases).toMatchObject([
    { id: urlOf(0), expected_count: 1 },
    { id: urlOf(1) },
  ]);
  expect((await call("audit_dataset_labels", { dataset: "cmdline" })).findings).toContainEqual(
    expect.objectContaining({ kind: "label_absent", case_id: urlOf(1), item: "whoami /all" }),
  );
});
