import type { Services } from "../services.ts";
import { type ActiveRun, listActiveRuns, markInactive, markSwept } from "../store/active-runs.ts";
import { findRun } from "../store/runs.ts";
import { announceFinish, finishRun } from "./finish.ts";
import { completeLaunch } from "./launch.ts";
import { recoverRun } from "./recover.ts";

const LAUNCH_GRACE_MS = 5000;
const ABANDONED_RESUME_MS = 60_000;

async function sweepRun(services: Services, active: ActiveRun, isPaused: boolean): Promise<void> {
  const { run: marked, marked_at, swept_progress } = active;
  const age = Date.now() - marked_at;
  const run = (await findRun(services, marked.id)) ?? marked;
  if (run.epoch !== marked.epoch) {
    if (run.epoch > marked.epoch || age > ABANDONED_RESUME_MS) await markInactive(services, marked);
  } else if (run.state === "finished") {
    await announceFinish(services, run);
  } else if (run.halt) {
    await finishRun(services, run);
  } else if (isPaused) {
    return;
  } else if (run.state === "launching") {
    if (age > LAUNCH_GRACE_MS) await completeLaunch(services, run);
  } else if (run.progress === swept_progress) {
    await recoverRun(services, run);
  } else {
    // Reading every execution costs something, so a run is left alone while it moves.
    await markSwept(services, run);
  }
}

/** Finishes what crashes left undone: half-made launches, expired leases, lost messages and missing summaries. */
export async function sweep(services: Services, isPaused?: (runId: number) => boolean): Promise<void> {
  const sweeps = (await listActiveRuns(services)).map((active) =>
    sweepRun(services, active, isPaused?.(active.run.id) ?? false).catch((error) =>
      services.log.error(`Could not sweep run ${active.run.id}`, error),
    ),
  );
  await Promise.all(sweeps);
}
