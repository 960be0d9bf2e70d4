import { expect } from "vitest";
import { PROPOSAL } from "../diagnosis/fixtures.ts";
import { commandOf, itemsReply, reportNumberOf, rightAnswer, urlOf } from "../support/reports.ts";
import { read } from "../support/stack.ts";

export const WORSE_PROMPT = { provider: "openai", prompt_overrides: { cmdline: "Skip report 1." } };
export const CONFIRMED = { confirmed_by_user: true };

/** A model that obeys the worse prompt. */
export const obedient = (call) =>
  call.text.includes("Skip report 1.") && reportNumberOf(call) === 1 ? itemsReply() : rightAnswer(call);

export async function captureBaseline({ api }, experiment: string) {
  const { baseline } = await read(api.baseline.capture.$get({ query: { experiment } }));
  await read(api.baseline.$put({ json: { baseline } }));
}

/** On three reports and an obedient model: plan, launch, follow, judge, diagnose, save and list. */
export async function driveLoop({ call, completed, client }, provider) {
  expect((await call("list_eval_datasets")).datasets).toMatchObject([{ name: "cmdline", cases: 3 }]);
  const before = await call("run_eval", { provider: "openai", ...CONFIRMED });
  await completed(before.runs[0].label);

  const plan = await call("run_eval", WORSE_PROMPT);
  expect(plan).toMatchObject({ launched: false, confirmation_required: true });
  expect(plan.plans).toMatchObject([{ total_executions: 3, billing: "Tokens are billed to openai." }]);
  expect(provider.calls).toHaveLength(3);

  const [run] = (await call("run_eval", { ...WORSE_PROMPT, ...CONFIRMED })).runs;
  expect(run.initiated_by).toBe("service:mcp");
  expect(await completed(run.label)).toMatchObject({
    progress: { completed: 3, failed: 0, pending: 0, total: 3 },
    metrics: { perfect_matches: 2 },
  });

  const verdict = await call("get_eval_verdict", { baseline: before.runs[0].label, candidate: `run:${run.id}` });
  expect(verdict.cases[0]).toMatchObject({ case_id: urlOf(1), outcome: "regression", lost: [commandOf(1)] });
  const subject = { execution_id: verdict.cases[0].candidate.execution_ids[0], agent_name: "CmdlineExtract" };
  expect((await call("list_eval_results", { run: run.label, only_faults: true })).results).toMatchObject([subject]);

  const context = await call("get_eval_diagnosis_context", subject);
  expect(context.page).toBeUndefined();
  expect(context.analysis.missed).toMatchObject([{ item: commandOf(1), in_article: true }]);

  const save = { ...subject, diagnosis: PROPOSAL, evidence_sha256: context.evidence_sha256, authored_by: "モデル" };
  expect(await call("save_eval_diagnosis", save)).toMatchObject({ saved: false, confirmation_required: true });
  expect((await call("list_eval_diagnoses", subject)).count).toBe(0);
  const { saved, diagnosis } = await call("save_eval_diagnosis", { ...save, ...CONFIRMED });
  expect(saved).toBe(true);
  expect(diagnosis).toMatchObject({ ...PROPOSAL, source: "mcp_agent", authored_by: "モデル" });
  expect(await call("list_eval_diagnoses", subject)).toEqual({ ...subject, count: 1, diagnoses: [diagnosis] });

  const { messages } = await client.getPrompt({ name: "plumbline-eval-diagnosis", arguments: { execution_id: "5" } });
  expect(messages[0].content.text).toMatch(/^# Diagnose an execution\n.*\nDiagnose execution 5\.\n$/s);
}
