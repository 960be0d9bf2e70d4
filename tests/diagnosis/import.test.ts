import { utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { importDiagnosisFiles } from "../../infra/local/diagnosis-files.ts";
import { folderWith, json } from "../config-files/folders.ts";
import { articleStack, EXPECTED, listOf, REPLY } from "../evidence/fixtures.ts";
import { PROPOSAL, reviewed } from "./fixtures.ts";

const LEGACY = {
  execution_id: "1",
  agent_name: "CmdlineExtract",
  provider_used: "openai",
  model_used: "gpt-4o",
  summary: "Old",
  failure_category: "Something Else",
  confidence: "0.5",
  root_causes: ["A bare sentence"],
  score_context: { expected_count: 2, actual_count: 0 },
};
const MISTAKES = { actual_count: 3, missed_items: [EXPECTED[1]], extra_items: ["del /q invented", "ping -n 1 x"] };

test("files attach by content and never by id, once, and a bad one only warns", async () => {
  const elsewhere = await articleStack();
  const { diagnosis: own } = await (await reviewed(elsewhere, await elsewhere.runOne()))();
  const dataDir = folderWith({
    "diagnoses/own.json": json(own),
    "diagnoses/own copy.json": `\uFEFF${JSON.stringify(own)}`,
    "diagnoses/counts.json": json(LEGACY),
    "diagnoses/items.json": json({ ...LEGACY, score_context: { ...LEGACY.score_context, ...MISTAKES } }),
    "diagnoses/stamped.json": json({ ...LEGACY, summary: "Stamped", created_at: "2026-03-01 10:00:00.123456" }),
    "diagnoses/cut.json": '{"summary": ',
    "diagnoses/dated.json": json({ ...PROPOSAL, created_at: "01/02/2026" }),
  });
  const age = (name, date) => utimesSync(join(dataDir, "diagnoses", name), new Date(date), new Date(date));
  age("counts.json", "2026-02-01");
  age("items.json", "2026-04-01");
  const stack = await articleStack({ dataDir, reply: () => listOf() });
  const restart = () => importDiagnosisFiles(stack.services, dataDir, () => {});
  const unattached = async () => (await stack.get("/evals/unattached-diagnoses")).map(({ imported }) => imported.file);

  expect(stack.warnings).toEqual([
    expect.stringMatching(/cut\.json:1: not valid JSON/),
    expect.stringMatching(/dated\.json: created_at/),
  ]);
  expect(await unattached()).toEqual(["own copy.json", "items.json", "stamped.json", "counts.json"]);

  expect(await stack.runOne()).toBe(own.execution_id);
  await restart();
  expect(await stack.get("/evals/diagnosis-counts")).toEqual({});

  stack.provider.replyWith(() => REPLY);
  const id = await stack.runOne();
  await restart();
  age("counts.json", "2026-12-01");
  await restart();
  expect(await unattached()).toEqual(["stamped.json", "counts.json"]);
  expect(await stack.get(`/evals/${id}/diagnoses`)).toMatchObject([
    { ...own, execution_id: id },
    { model_used: "gpt-4o", confidence: 0.5, run_signals: null, root_causes: [{ cause: "A bare sentence" }] },
  ]);

  await importDiagnosisFiles(elsewhere.services, dataDir, () => {});
  expect((await elsewhere.get("/evals/1/diagnoses")).filter(({ source }) => source)).toEqual([own]);
});
