import { setTimeout as sleep } from "node:timers/promises";
import { Presets, SingleBar } from "cli-progress";
import { FOLLOW_HEADER, type Followed, formatFollowHeader } from "../infra/local/spending.ts";
import { sum } from "../shared/numbers.ts";
import type { RunView } from "../shared/runs/run.ts";
import { read } from "./client.ts";
import type { Connection } from "./connection.ts";
import { notify } from "./output.ts";
import { warnOfOpenBatches } from "./remaining-work.ts";

const EMBEDDED_POLL_MS = 50;
const REMOTE_POLL_MS = 200;
const LOG_LINE_INTERVAL_MS = 10_000;
const INTERRUPTED_EXIT_CODE = 130;

/** Request options that let an embedded stack spend. Use them only to poll an unfinished run or gate. */
export function buildFollowOptions(followed: Followed): { headers: Record<string, string> } {
  return { headers: { [FOLLOW_HEADER]: formatFollowHeader(followed) } };
}

/** Shows a progress bar on standard error until every run has finished. */
export async function followRuns({ api, isEmbedded }: Connection, launched: RunView[]): Promise<RunView[]> {
  if (launched.every(({ state }) => state === "finished")) return launched;

  const bar = new SingleBar(
    {
      format: "{bar} {value}/{total} executions, {duration_formatted}",
      noTTYOutput: true,
      notTTYSchedule: LOG_LINE_INTERVAL_MS,
      linewrap: true,
    },
    Presets.shades_classic,
  );
  const progressOf = (runs: RunView[]): number => sum(runs.map(({ progress }) => progress));
  const told = new Set<string>();
  let runs = launched;
  bar.start(sum(runs.map(({ total }) => total)), progressOf(runs));
  try {
    while (runs.some(({ state }) => state !== "finished")) {
      await sleep(isEmbedded ? EMBEDDED_POLL_MS : REMOTE_POLL_MS);
      runs = await Promise.all(
        runs.map((run) =>
          run.state === "finished"
            ? run
            : read(
                api.runs[":id"].$get(
                  { param: { id: String(run.id) } },
                  buildFollowOptions({ runId: run.id, gateId: run.gate_id }),
                ),
              ),
        ),
      );
      bar.update(progressOf(runs));
      const retrying = runs.find((run) => run.retrying)?.retrying;
      if (retrying && !told.has(retrying.reason)) notify(`\nRetrying (${retrying.reason}): ${retrying.message}`);
      if (retrying) told.add(retrying.reason);
    }
  } finally {
    bar.stop();
  }
  await warnOfOpenBatches(api, runs);
  return runs;
}

/** While it is held, Ctrl-C calls `cancel`, as runs would otherwise go on spending. A second Ctrl-C leaves at once. */
export function onInterrupt(cancel: () => Promise<unknown>): Disposable {
  let firstAt: number | undefined;
  const interrupt = (): void => {
    // npm passes the terminal's signal on, so one key press can arrive twice.
    if (firstAt && Date.now() - firstAt > 500) process.exit(INTERRUPTED_EXIT_CODE);
    if (firstAt) return;
    firstAt = Date.now();
    notify("\nCancelling; waiting for the calls in flight. Press Ctrl-C again to leave now.");
    cancel().catch((error) => notify(error.message));
  };
  process.on("SIGINT", interrupt);
  return { [Symbol.dispose]: () => process.off("SIGINT", interrupt) };
}

export function cancelOnInterrupt({ api }: Connection, runs: RunView[]): Disposable {
  return onInterrupt(() =>
    Promise.all(runs.map(({ id }) => api.runs[":id"].cancel.$post({ param: { id: String(id) } }))),
  );
}
