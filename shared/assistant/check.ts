import { z } from "zod";

/** Applies to every case, and is listed when it fails or the case sets `max_tool_errors`. */
export const TOOL_ERRORS_CHECK = "tool_errors_within_budget";

const Text = z
  .string("write text here, with quotes around a number")
  .regex(/\S/, "this is empty; write what to look for");
const Texts = z.array(Text).min(1, "the list is empty; write what to look for");
const OneOrMore = z.union([Text, Texts], "write text or a list of texts, with quotes around a number");

const Rules = z.object({
  answer_contains: OneOrMore.describe(
    "The answer holds this text, or all of these. Words and numbers match whole; case and formatting are ignored.",
  ),
  answer_contains_any: Texts.describe("The answer holds at least one of these."),
  answer_lacks: OneOrMore.describe("The answer holds none of these."),
  answer_matches: Text.describe("An RE2 pattern found in the answer. Start it with (?i) to ignore case."),
  answer_json_schema: z.record(z.string(), z.unknown()).describe("The answer is JSON that fits this schema."),
  tool_called: Text.describe("The tool was called, with the given `arguments` if there are any."),
  tool_not_called: Text.describe("The tool was never called, or never with the given `arguments`."),
  tool_order: z
    .array(Text)
    .min(2, "name two tools or more")
    .describe("Called in this order, and none before its turn; others may come between."),
  source_cited: Text.describe("One of the answer's sources holds this text."),
  max_steps: z.int().nonnegative().describe("At most this many tool calls."),
  max_latency_ms: z.number().positive(),
  max_cost_usd: z.number().nonnegative(),
  target_check: Text.describe("The target returns a check of this name, and it passed."),
});
export type Rules = z.infer<typeof Rules>;

export const RULE_NAMES = Rules.keyof().options;
const RULE_LIST = RULE_NAMES.join(", ");

/** A name and one rule. Reading a stored check loads no library; `CheckList` vets patterns and schemas on the way in. */
export const Check = z
  .strictObject(
    {
      name: z.string("give the check a name").trim().min(1, "give the check a name").max(200),
      ...Rules.partial().shape,
      arguments: z.record(z.string(), z.unknown()).optional().describe("Fields that the call's arguments must hold."),
    },
    {
      error: (issue) =>
        issue.code === "unrecognized_keys" ? `unknown check "${issue.keys[0]}"; use one of ${RULE_LIST}` : undefined,
    },
  )
  .superRefine((check, context) => {
    const rules = RULE_NAMES.filter((rule) => check[rule] !== undefined);
    if (check.name === TOOL_ERRORS_CHECK) {
      context.addIssue(`every case has ${TOOL_ERRORS_CHECK} already; set the case's max_tool_errors instead`);
    } else if (rules.length === 0) {
      context.addIssue(`check "${check.name}" tests nothing; add one of ${RULE_LIST}`);
    } else if (rules.length > 1) {
      context.addIssue(`check "${check.name}" has ${rules.join(" and ")}; make each a check of its own`);
    } else if (check.arguments && !check.tool_called && !check.tool_not_called) {
      context.addIssue(`check "${check.name}" has arguments, which go with tool_called or tool_not_called`);
    }
  });
export type Check = z.infer<typeof Check>;
