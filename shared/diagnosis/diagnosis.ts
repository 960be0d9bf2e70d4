import { z } from "zod";
import { textOf } from "../assistant/excerpt.ts";

// Legacy files hold whatever a model wrote, unvalidated. It is kept, and bent only as far as showing it needs.
const text = z.preprocess((value) => textOf(value ?? ""), z.string()).default("");
const figure = z
  .preprocess(
    (value) => (value !== "" && Number.isFinite(Number(value ?? Number.NaN)) ? Number(value) : null),
    z.number().nullable(),
  )
  .default(null);
const names = z.array(text).nullable().default(null);
const note = z.string().nullish();

/** An entry may be a bare sentence, which becomes its `field`. */
function listOf<Entry extends z.ZodType>(
  entry: Entry,
  field: string,
): z.ZodDefault<z.ZodArray<z.ZodPreprocess<Entry>>> {
  return z.array(z.preprocess((each) => (typeof each === "string" ? { [field]: each } : each), entry)).default([]);
}

export const ScoreContext = z.looseObject({
  expected_count: figure,
  actual_count: figure,
  delta: figure,
  matched_count: figure,
  missed_count: figure,
  extra_count: figure,
  missed_items: names,
  extra_items: names,
});
export type ScoreContext = z.infer<typeof ScoreContext>;

const Signals = z.looseObject({
  truncation_detected: z.boolean().nullable().default(null),
  context_pressure: text,
  contract_compliance: text,
  finish_reason: text,
  token_utilization_pct: figure,
});

/** A saved or imported diagnosis. It is lenient where `Proposal` is strict, since files of any age must show. */
export const Diagnosis = z.looseObject({
  schema_version: note.describe("eval_diagnosis_v2; absent from a legacy file."),
  diagnosis_id: z.string(),
  created_at: z.string(),
  execution_id: z.int().nullable().describe("Null for an imported one that matches no execution here."),
  agent_name: text,
  source: note,
  authored_by: note,
  provider_used: note.describe("A legacy file has this and model_used in place of authored_by."),
  model_used: note,
  evidence_sha256: note,
  case_id: note,
  exchange_sha256: note.describe("Of what was sent and answered. An import finds its execution by this."),
  imported: z.object({ file: z.string(), execution_id: z.string().nullable() }).optional(),
  score_context: ScoreContext.nullable().default(null),
  summary: z.string().trim().min(1, "is blank; write it out"),
  failure_category: text,
  confidence: figure,
  run_signals: Signals.nullable().default(null),
  root_causes: listOf(z.looseObject({ cause: text, evidence: text, severity: text }), "cause"),
  recommendations: listOf(z.looseObject({ type: text, action: text, rationale: text, priority: figure }), "action"),
  contract_violations: z.array(text).default([]),
});
export type Diagnosis = z.infer<typeof Diagnosis>;
