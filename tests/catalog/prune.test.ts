import { expect, test, vi } from "vitest";
import { runPrune } from "../../shared/catalog/prune.ts";
import { diagnosisOfFile } from "../../shared/diagnosis/import.ts";
import { sha256 } from "../../shared/hash.ts";
import { findAttempt } from "../../shared/store/attempts.ts";
import { holdCatalog } from "../../shared/store/catalog.ts";
import { addDiagnosis, listDiagnoses } from "../../shared/store/diagnoses.ts";
import { deleteTexts, findMissingTexts } from "../../shared/store/texts.ts";
import { runCli } from "../support/cli.ts";
import {
  ON_OPENAI,
  reportNumberOf,
  reportStack,
  reports,
  rightAnswer,
  urlOf,
  writeReports,
} from "../support/reports.ts";
import { changesLogged } from "./support.ts";

vi.setConfig({ testTimeout: 60_000 });

const ALL = reports(3);
const TARGET = { datasets: [{ dataset: "cmdline", case_ids: [urlOf(2)] }] };

function diagnosisOf(execution_id) {
  const file = { path: "d.json", name: "d.json", modified: new Date() };
  return { ...diagnosisOfFile({ summary: "It missed a command." }, file), execution_id };
}

async function history(stack) {
  const get = async (path) => (await stack.call("GET", `/${path}?subagent=cmdline`)).body;
  return {
    results: (await get("subagent-eval-results")).results,
    aggregates: (await get("subagent-eval-aggregate")).aggregates,
  };
}

async function prune(stack) {
  const { id, detail } = (await stack.call("POST", "/prunes", TARGET)).body;
  expect(detail).toBeUndefined();
  const isDone = async () => (await stack.call("GET", `/prunes/${id}`)).body.state === "finished";
  await vi.waitUntil(isDone, { timeout: 30_000 });
}

test("a URL that is removed and added back has its history again", async () => {
  const { stack, configDir } = await reportStack(3);
  await stack.run(ON_OPENAI);
  const before = await history(stack);
  await writeReports(configDir, reports(2));
  expect((await history(stack)).results).toHaveLength(2);
  await writeReports(configDir, ALL);
  expect(await history(stack)).toEqual(before);
});

test("a prune asks first, then deletes the case's history and nothing else", async () => {
  const { stack, configDir } = await reportStack(3);
  const { results } = await stack.run({ ...ON_OPENAI, replicates: 2 });
  const [gone, kept] = [2, 1].map((n) => results.find(({ url }) => url === urlOf(n)).execution_id);
  for (const execution_id of [gone, kept]) await addDiagnosis(stack.services, diagnosisOf(execution_id));
  await writeReports(configDir, reports(2));
  const before = await history(stack);
  const command = (...args) => runCli(["--server", stack.url, "dataset", "prune", ...args]);

  const refused = await command();
  expect(refused.code).toBe(2);
  expect(refused.stderr).toMatch(/example.org\/2 \(2 executions\)\nerror: .*--yes/);
  expect(await findAttempt(stack.services, gone, 1)).not.toBeNull();

  expect((await command("--yes")).stdout).toBe("Deleted 2 executions of 1 case.\n");
  expect(await history(stack)).toEqual(before);
  expect(await findAttempt(stack.services, gone, 1)).toBeNull();
  expect(await findAttempt(stack.services, kept, 1)).not.toBeNull();
  expect(await listDiagnoses(stack.services, gone)).toEqual([]);
  expect(await listDiagnoses(stack.services, kept)).toHaveLength(1);
  const hashes = ALL.map(({ content }) => sha256(content));
  expect(await findMissingTexts(stack.services, hashes)).toEqual([hashes[2]]);
  expect(JSON.stringify(await stack.services.table.query("EXECUTIONS#1"))).not.toMatch(/host2|org\/2/);
  for (const path of ["", "/trace"]) expect((await stack.call("GET", `/executions/${gone}${path}`)).status).toBe(404);
  expect((await changesLogged(stack)).at(-1)).toMatchObject({ action: "dataset.prune_requested", caller: "local" });
  expect((await stack.call("POST", "/prunes/plan", {})).body.datasets).toEqual([]);

  await prune(stack);
  await runPrune(stack.services, "1");
  expect(await history(stack)).toEqual(before);
});

test("after a prune the URL comes back without history, and runs again", async () => {
  const { stack, configDir } = await reportStack(3);
  await stack.run(ON_OPENAI);
  expect((await history(stack)).aggregates).toMatchObject([{ completed: 3 }]);
  await writeReports(configDir, reports(2));
  await prune(stack);

  await writeReports(configDir, ALL);
  expect(await history(stack)).toMatchObject({ results: { length: 2 }, aggregates: [{ completed: 2 }] });
  const { results } = await stack.run({ ...ON_OPENAI, cases: [urlOf(2)], reuse: true });
  expect(results).toMatchObject([{ status: "completed", reused: false }]);
});

test("a stopped run resumes its other cases, and never a pruned one", async () => {
  const { stack, provider, configDir } = await reportStack(3, { reply: () => ({ fault: "bad_key" }) });
  const { runs } = await stack.run({ ...ON_OPENAI, throttle_seconds: 1 });
  await writeReports(configDir, reports(2));
  await prune(stack);

  provider.replyWith(rightAnswer);
  expect((await stack.call("POST", "/runs/1/resume", {})).body.resumed).toBe(2);
  expect((await stack.report(runs)).results).toMatchObject([{ status: "completed" }, { status: "completed" }]);
  expect(provider.calls.map(reportNumberOf)).not.toContain(2);
  expect(stack.warnings).toEqual([]);
});

test("text that another case has, or had, is kept", async () => {
  const { stack, configDir } = await reportStack(1);
  await writeReports(configDir, [{ ...ALL[0], content: ALL[2].content }, ALL[2]]);
  await stack.run({});
  await writeReports(configDir, reports(1));
  await prune(stack);
  expect(await findMissingTexts(stack.services, [sha256(ALL[2].content)])).toEqual([]);
});

test("a case that is present or still running is refused, and a whole dataset goes only by name", async () => {
  const { stack, configDir } = await reportStack(3);
  const refusal = async () => (await stack.call("POST", "/prunes", TARGET)).body.detail;
  const runs = await stack.launch({ throttle_seconds: 60 });
  expect(await refusal()).toMatch(/is still in cmdline/);
  await writeReports(configDir, []);
  expect(await refusal()).toMatch(/Run 1 still has one of these cases/);
  await stack.call("POST", "/runs/1/cancel");
  await stack.report(runs);

  const command = (...args) => runCli(["--server", stack.url, "dataset", "prune", "--yes", ...args]);
  expect(await command()).toMatchObject({
    stdout: "There is nothing to prune.\n",
    stderr: expect.stringMatching(/--dataset cmdline/),
  });
  expect((await command("--dataset", "cmdline")).stdout).toBe("Deleted 3 executions of 3 cases.\n");
  expect((await stack.report(runs)).results).toEqual([]);
});

test("a publish that meets a prune's deletion still ends with all its text", async () => {
  const { stack, configDir } = await reportStack(1);
  const hash = sha256(ALL[1].content);
  await writeReports(configDir, reports(2));
  const { bucket } = stack.services;
  const putText = bucket.putText.bind(bucket);
  vi.spyOn(bucket, "putText").mockImplementationOnce(async (...args) => {
    await putText(...args);
    await holdCatalog(stack.services, () => deleteTexts(stack.services, [hash]));
  });
  expect((await stack.call("GET", "/datasets")).body.datasets).toMatchObject([{ cases: 2 }]);
  expect(await findMissingTexts(stack.services, [hash])).toEqual([]);
});
