import type { Task } from "../../shared/queue/jobs.ts";
import { finishHaltedRun, haltRun } from "../../shared/runs/finish.ts";
import { startRun } from "../../shared/runs/start.ts";
import type { Services } from "../../shared/services.ts";

export interface TaskHandler {
  run(services: Services, id: string): Promise<void>;
  /** Makes it visible that the task was dead-lettered. Not needed where the sweep tries again. */
  abandon?(services: Services, id: string): Promise<void>;
}

/** Each is loaded when first needed, so that a worker starts quickly. */
export const TASKS: Record<Task["kind"], () => Promise<TaskHandler>> = {
  start: async () => ({
    run: (services, id) => startRun(services, Number(id)),
    abandon: (services, id) =>
      haltRun(services, Number(id), { reason: "internal", message: "The run could not start; see the worker's log" }),
  }),
  finish: async () => ({ run: (services, id) => finishHaltedRun(services, Number(id)) }),
  batch: async () => ({ run: (await import("../../shared/runs/batch.ts")).advanceBatches }),
  gate: async () => {
    const { advanceGate, abandonGate } = await import("../../shared/gates/task.ts");
    return { run: advanceGate, abandon: abandonGate };
  },
  nightly: async () => ({ run: (await import("../../shared/nightly/task.ts")).advanceNight }),
  export: async () => {
    const { runExport, abandonExport } = await import("../../shared/evidence/export.ts");
    return { run: runExport, abandon: abandonExport };
  },
  rescore: async () => ({ run: (await import("../../shared/history/rescore.ts")).runRescoreTask }),
  prune: async () => {
    const { runPrune, abandonPrune } = await import("../../shared/catalog/prune.ts");
    return { run: runPrune, abandon: abandonPrune };
  },
  trace: async () => {
    const { exportTraces } = await import("../../shared/traces/export.ts");
    return { run: (services, id) => exportTraces(services, Number(id)) };
  },
};
