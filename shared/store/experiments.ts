import { z } from "zod";
import type { Store } from "./store.ts";

export const ExperimentEntry = z.object({ name: z.string(), last_run_at: z.iso.datetime() });
export type ExperimentEntry = z.infer<typeof ExperimentEntry>;

function cursorOf({ name, last_run_at }: ExperimentEntry): string {
  return `${last_run_at} ${name}`;
}

/** The latest to be run comes first. Only the names are read, never their runs. */
export async function listExperiments(
  { table }: Store,
  { before, limit }: { before?: string; limit: number },
): Promise<{ experiments: ExperimentEntry[]; next_before: string | null }> {
  const rest = (await table.query("EXPERIMENTS"))
    .map((item) => ExperimentEntry.parse({ ...item, name: item.sk }))
    .filter((entry) => before === undefined || cursorOf(entry) < before)
    .sort((a, b) => (cursorOf(a) < cursorOf(b) ? 1 : -1));
  const last = rest.length > limit ? rest[limit - 1] : undefined;
  return { experiments: rest.slice(0, limit), next_before: last ? cursorOf(last) : null };
}
