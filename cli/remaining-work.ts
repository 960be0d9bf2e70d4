import { PAUSED_HEADER } from "../infra/local/spending.ts";
import type { RunView } from "../shared/runs/run.ts";
import { type Api, read } from "./client.ts";
import { notify } from "./output.ts";

/** The unfinished runs of a local stack that is making no calls. */
export async function fetchPausedRuns(api: Api): Promise<RunView[]> {
  const response = await api["unfinished-runs"].$get();
  const { runs } = await response.json();
  return response.headers.has(PAUSED_HEADER) ? runs : [];
}

export function describePausedRun({ id, purpose, dataset, progress, total }: RunView): string {
  const subject = purpose === "confirmation" ? `a gate's confirmation of ${dataset}` : dataset;
  return (
    `Run ${id} (${subject}) is paused at ${progress}/${total} and is not progressing. ` +
    `Continue it with \`plumbline resume ${id}\` or \`plumbline serve\`, or stop it with \`plumbline cancel ${id}\`.`
  );
}

/** A halted run finishes at once, but only a worker's later poll cancels its batches at the provider. */
export async function warnOfOpenBatches(api: Api, runs: RunView[]): Promise<void> {
  for (const { id, provider } of runs.filter(({ halt, pacing }) => halt && pacing.mode === "batch")) {
    const { open_batch_ids } = await read(api.runs[":id"]["remaining-work"].$get({ param: { id: String(id) } }));
    for (const batchId of open_batch_ids) {
      notify(
        `warning: run ${id}'s batch ${batchId} is still open at ${provider}, and may be billed. A running server ` +
          "cancels it within a minute; otherwise start `plumbline serve`, or cancel it at the provider.",
      );
    }
  }
}
