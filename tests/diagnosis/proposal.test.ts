import { expect, test } from "vitest";
import { DIAGNOSIS_INSTRUCTIONS } from "../../shared/diagnosis/instructions.ts";
import { parseProposal } from "../../shared/diagnosis/proposal.ts";
import { PROPOSAL } from "./fixtures.ts";

const [cause] = PROPOSAL.root_causes;

test.each([
  ["summary", { summary: "  " }],
  ["summary", { summary: undefined }],
  ["failure_category: use one of prompt_gap", { failure_category: "bad_luck" }],
  ["confidence", { confidence: 1.2 }],
  ["run_signals.token_utilization_pct", { run_signals: { ...PROPOSAL.run_signals, token_utilization_pct: 1.5 } }],
  ["root_causes.0.severity", { root_causes: [{ ...cause, severity: "dire" }] }],
  ["root_causes.0.evidence", { root_causes: [{ ...cause, evidence: "" }] }],
  ['root_causes.0: unknown key "note"', { root_causes: [{ ...cause, note: "x" }] }],
  ["recommendations.0.type", { recommendations: [{ ...PROPOSAL.recommendations[0], type: "pray" }] }],
  ["recommendations: give at least one", { recommendations: [] }],
  ['unknown key "execution_id"', { execution_id: 2 }],
])("a refusal names %s", (field, change) => {
  expect(() => parseProposal({ ...PROPOSAL, ...change })).toThrow(`diagnosis: ${field}`);
});

test("JSON text, a word in any case and a correct run with no causes are accepted", () => {
  const given = { ...PROPOSAL, failure_category: " Correct_Behavior ", root_causes: [], recommendations: [] };
  expect(parseProposal(JSON.stringify(given)).failure_category).toBe("correct_behavior");
  expect(() => parseProposal("{")).toThrow("not valid JSON");
});

test("the instructions end with the validator's own schema", () => {
  const { required } = JSON.parse(DIAGNOSIS_INSTRUCTIONS.split("\n").at(-1));
  expect(required).toEqual(Object.keys(PROPOSAL));
});
