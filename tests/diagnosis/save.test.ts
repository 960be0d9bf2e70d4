import { expect, test, vi } from "vitest";
import { getDiagnosisContext } from "../../shared/diagnosis/context.ts";
import { Diagnosis } from "../../shared/diagnosis/diagnosis.ts";
import { articleStack, EXPECTED, OPENAI, REPLY } from "../evidence/fixtures.ts";
import { runCli } from "../support/cli.ts";
import { PROPOSAL, reviewed } from "./fixtures.ts";

async function auditTrail(stack) {
  const { events } = await stack.get("/audit");
  return events.flatMap(({ action, details }) => (action === "evaluation.bundle_diagnosed" ? details.status : []));
}

test("the packet quotes each miss, marks an invented item and shows the case in the baseline", async () => {
  const stack = await articleStack();
  const id = await stack.runOne({ ...OPENAI, experiment: "first" });
  const packet = await getDiagnosisContext(stack.services, id, { agentName: "cmdline" });

  expect(packet.analysis).toMatchObject({
    run_signals: { truncation_detected: false, context_pressure: "low", finish_reason: "stop" },
    missed: [{ item: EXPECTED[1], passage: expect.stringContaining("and then") }],
    extras: [{ in_article: true }, { item: "del /q invented", in_article: false, passage: null }],
    baseline: null,
  });
  expect(packet.contracts.agent_contract).toContain("CmdlineExtract");
  expect(packet.trust.untrusted_fields).toContain("bundle");
  expect((await getDiagnosisContext(stack.services, id, { slim: false })).evidence_sha256).toBe(packet.evidence_sha256);

  await runCli([
    "baseline",
    "capture",
    "--experiment-name",
    "first",
    "--data",
    stack.dataDir,
    "--config",
    stack.configDir,
  ]);
  await stack.get("/baseline");
  stack.provider.replyWith(() => ({ text: REPLY, finish: "length", usage: { input: 900_000, output: 9 } }));
  expect((await getDiagnosisContext(stack.services, await stack.runOne())).analysis).toMatchObject({
    run_signals: { truncation_detected: true, context_pressure: "high", finish_reason: "length" },
    baseline: { experiment: "first", replicates: [{ delta: 1, missed_items: [EXPECTED[1]] }] },
  });
});

test("only a confirmed, valid diagnosis of current evidence is saved, and saves append", async () => {
  const stack = await articleStack();
  const id = await stack.runOne();
  const stale = await reviewed(stack, id);
  expect(await stale({ confirmed_by_user: false })).toMatchObject({ saved: false, confirmation_required: true });
  await expect(stale({ diagnosis: { ...PROPOSAL, confidence: 2 } })).rejects.toThrow("confidence");
  await expect(stale({ agent_name: "Other" })).rejects.toThrow("agent_name");
  await stack.relabel(["whoami /all"]);
  expect(await stale()).toMatchObject({ saved: false, context_refresh_required: true });
  expect(await auditTrail(stack)).toEqual([]);
  expect((await stack.call("GET", `/evals/${id}/diagnosis`)).status).toBe(404);
  expect(await stack.get(`/evals/${id}/diagnoses`)).toEqual([]);

  const save = await reviewed(stack, id);
  const authors = Array.from({ length: 27 }, (_, index) => `agent ${index}`);
  for (const authored_by of authors) await save({ authored_by });
  expect((await stack.get(`/evals/${id}/diagnoses`)).map((each) => each.authored_by)).toEqual(authors.toReversed());
  expect(await stack.get(`/evals/${id}/diagnosis`)).toMatchObject({
    ...PROPOSAL,
    schema_version: "eval_diagnosis_v2",
    source: "mcp_agent",
    score_context: { expected_count: 1, delta: 2 },
  });
  expect(await stack.get("/evals/diagnosis-counts")).toEqual({ [id]: 27 });

  const newest = await stack.get("/audit?limit=1");
  const next = await stack.get(`/audit?limit=1&before=${newest.next_before}`);
  expect([...newest.events, ...next.events].map(({ details }) => details.status)).toEqual(["succeeded", "attempted"]);
});

test("whichever write fails, no diagnosis remains and the failure is audited", async () => {
  const stack = await articleStack();
  const { table, bucket } = stack.services;
  const id = await stack.runOne();
  const save = await reviewed(stack, id);
  const put = table.put.bind(table);
  const created = vi.spyOn(bucket, "createRecord");
  const steps = [(item) => item.details?.status === "attempted", (item) => item.path, (item) => item.details?.path];

  for (const isFailing of steps) {
    vi.spyOn(table, "put").mockImplementation(async (item) => {
      // A diagnosis's row is written and the reply is lost, which is the harder case.
      if (!isFailing(item) || item.path) await put(item);
      if (isFailing(item)) throw new Error("DynamoDB is down");
    });
    await expect(save()).rejects.toThrow("was not saved");
  }
  expect(await stack.get("/evals/diagnosis-counts")).toEqual({});
  expect(await Promise.all(created.mock.calls.map(([key]) => bucket.getRecord(key, Diagnosis)))).toEqual([null, null]);
  expect(await auditTrail(stack)).toEqual(["failed", "attempted", "failed", "attempted", "failed"]);
});
