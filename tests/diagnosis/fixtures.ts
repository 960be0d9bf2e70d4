import { getDiagnosisContext } from "../../shared/diagnosis/context.ts";
import { saveDiagnosis } from "../../shared/diagnosis/save.ts";

export const PROPOSAL = {
  summary: "The prompt does not cover quoted commands.",
  failure_category: "prompt_gap",
  confidence: 0.8,
  run_signals: {
    truncation_detected: false,
    context_pressure: "low",
    contract_compliance: "partial",
    finish_reason: "stop",
    token_utilization_pct: null,
  },
  root_causes: [{ cause: "No rule on quotes", evidence: "net use was missed", severity: "high" }],
  recommendations: [{ type: "prompt_edit", action: "Add a rule", rationale: "It is missing", priority: 1 }],
  contract_violations: [],
};

/** Reviews the execution, and gives a function that saves a diagnosis of what was reviewed. */
export async function reviewed({ services }, execution_id) {
  const { evidence_sha256 } = await getDiagnosisContext(services, execution_id);
  const request = { execution_id, evidence_sha256, diagnosis: PROPOSAL, confirmed_by_user: true };
  return (fields = {}) => saveDiagnosis(services, { ...request, ...fields }, "tester");
}
