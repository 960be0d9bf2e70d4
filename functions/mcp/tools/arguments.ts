import { z } from "zod";

const WHOLE_NUMBER = "give a whole number above 0";

/** Models send numbers as text often enough that both are taken. */
export const Id = z.preprocess(
  (value) => (typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value),
  z.int(WHOLE_NUMBER).positive(WHOLE_NUMBER),
);

export const DatasetName = z
  .string("name a dataset; list_eval_datasets has them")
  .describe("A dataset's name, its agent's or an alias, in any case: cmdline or CmdlineExtract, for example.");

export function limit(usual: number, most: number): z.ZodDefault<z.ZodInt> {
  const range = `give a whole number from 1 to ${most}`;
  return z.int(range).min(1, range).max(most, range).default(usual);
}

export const ofExecution = {
  execution_id: Id.describe("From list_eval_results, or from the console."),
  agent_name: z.string().optional().describe("Such as CmdlineExtract. If given, it must be the execution's agent."),
};

export const bundleForm = {
  slim: z.boolean().default(true).describe("Holds each long text once, and no raw copies. No evidence is lost."),
  include_langfuse: z.boolean().optional().describe("Ignored: every message is always in the bundle."),
};
