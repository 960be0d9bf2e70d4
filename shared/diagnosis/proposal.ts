import { z } from "zod";
import { parseAt } from "../config-files/source.ts";
import { BadInputError } from "../errors.ts";
import { parseJson } from "../extraction/json.ts";

const MAX_TEXT_CHARS = 5000;
const MAX_ENTRIES = 50;

const Text = z.string().trim().min(1, "is blank; write it out").max(MAX_TEXT_CHARS);

/** Case and spaces around the word are forgiven. */
function oneOf<const Word extends string>(words: Word[]): z.ZodPreprocess<z.ZodEnum<{ [Each in Word]: Each }>> {
  const tidy = (value: unknown): unknown => (typeof value === "string" ? value.trim().toLowerCase() : value);
  return z.preprocess(tidy, z.enum(words, `use one of ${words.join(", ")}`));
}

export const RunSignals = z.strictObject({
  truncation_detected: z.boolean().describe("Whether the input or the reply was cut short."),
  context_pressure: oneOf(["low", "medium", "high", "unknown"]).describe(
    "The share of the context window that the input took: low is under 50%, and high is over 80%.",
  ),
  contract_compliance: oneOf(["full", "partial", "violated", "unknown"]).describe(
    "How well the output keeps the contracts' rules. This one is your judgement.",
  ),
  finish_reason: oneOf(["stop", "length", "error", "unknown"]).describe("Why the reply ended."),
  token_utilization_pct: z.int().min(0).max(100).nullable().describe("That share in percent, or null if unknown."),
});
export type RunSignals = z.infer<typeof RunSignals>;

const RootCause = z.strictObject({
  cause: Text,
  evidence: Text.describe("A quotation or a figure from the packet that shows it."),
  severity: oneOf(["high", "medium", "low"]),
});

const Recommendation = z.strictObject({
  type: oneOf(["prompt_edit", "model_tuning", "infra_fix"]),
  action: Text.describe("What to change, exactly enough to be done."),
  rationale: Text,
  priority: z.int().min(1).describe("1 comes first."),
});

/** What an agent proposes. The instructions that it gets are generated from this, so the two cannot differ. */
export const Proposal = z
  .strictObject({
    summary: Text.describe("One or two plain sentences on what went wrong."),
    failure_category: oneOf([
      "prompt_gap",
      "model_limitation",
      "input_noise",
      "infrastructure",
      "correct_behavior",
    ]).describe(
      "prompt_gap: the prompt lacks or blurs a rule. model_limitation: the model broke a rule that it was given. " +
        "input_noise: the case's text is garbled or ambiguous. infrastructure: a limit, outage or setting is to " +
        "blame. correct_behavior: the output is right, and the labels may be wrong.",
    ),
    confidence: z.number().min(0, "give 0 to 1").max(1, "give 0 to 1").describe("How sure you are."),
    run_signals: RunSignals.describe("Give these even for a perfect score."),
    root_causes: z.array(RootCause).max(MAX_ENTRIES).describe("May be empty only for correct_behavior."),
    recommendations: z.array(Recommendation).max(MAX_ENTRIES).describe("May be empty only for correct_behavior."),
    contract_violations: z.array(Text).max(MAX_ENTRIES).describe("Each broken rule of the contracts, quoted."),
  })
  .superRefine((proposal, context) => {
    for (const field of ["root_causes", "recommendations"] as const) {
      if (proposal[field].length > 0 || proposal.failure_category === "correct_behavior") continue;
      const message = "give at least one, unless failure_category is correct_behavior";
      context.addIssue({ code: "custom", path: [field], message });
    }
  });
export type Proposal = z.infer<typeof Proposal>;

/** Takes an object or its JSON text, and names the first field to fix. */
export function parseProposal(given: unknown): Proposal {
  const value = typeof given === "string" ? parseJson(given) : given;
  if (value === undefined) throw new BadInputError("diagnosis: not valid JSON; send one object");
  return parseAt(Proposal, value, "diagnosis");
}
