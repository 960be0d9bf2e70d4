import { z } from "zod";
import { contentHash } from "../hash.ts";

/** An edit to one case. Adding or removing a label moves the count with it. Of equal labels, the last is removed. */
export const Suggestion = z.discriminatedUnion("action", [
  z.object({ action: z.literal("add_label"), label: z.string() }),
  z.object({ action: z.literal("remove_label"), label: z.string() }),
  z.object({ action: z.literal("replace_label"), label: z.string(), replacement: z.string() }),
  z.object({ action: z.literal("set_count"), count: z.int().nonnegative() }),
]);
export type Suggestion = z.infer<typeof Suggestion>;

/** A suspicion about one case's labels. */
export const Finding = z.object({
  id: z.string().describe("The same for as long as the same fault is there."),
  kind: z.enum(["label_absent", "duplicate_label", "count_mismatch", "stub_article", "unlabelled_item", "never_found"]),
  dataset: z.string(),
  case_id: z.string(),
  item: z.string().nullable().describe("The label or item in question; null when the finding is about the whole case."),
  message: z.string(),
  passage: z.string().nullable().describe("Where the item occurs. For an absent label, the nearest passage."),
  suggestion: Suggestion.nullable(),
});
export type Finding = z.infer<typeof Finding>;

export type Suspicion = Omit<Finding, "id" | "dataset" | "case_id">;

/** A label that is there three times gives two like suspicions, so repeats are numbered. */
export function toFindings(dataset: string, case_id: string, suspicions: readonly Suspicion[]): Finding[] {
  const repeats = new Map<string, number>();
  return suspicions.map((suspicion) => {
    const subject = `${suspicion.kind} ${suspicion.item}`;
    const repeat = repeats.get(subject) ?? 0;
    repeats.set(subject, repeat + 1);
    return { id: contentHash({ dataset, case_id, subject, repeat }).slice(0, 8), dataset, case_id, ...suspicion };
  });
}
