import { pace } from "../../shared/runs/dispatcher.ts";
import type { Services } from "../../shared/services.ts";
import type { PollOptions } from "./queue-poller.ts";
import { parseJob, type SpendingPolicy } from "./spending.ts";

type Worker = PollOptions["handler"];

/** Refunds each call that a budget grants to an orphaned run. The sweep queues it again once the run is followed. */
export function skipOrphanedCalls(services: Services, spending: SpendingPolicy, worker: Worker): Worker {
  if (spending.mode === "always") return worker;
  return async ({ Records }) => {
    const refunds: Promise<void>[] = [];
    const remaining = Records.filter(({ body }) => {
      const job = parseJob(body);
      if (job?.kind !== "execute" || !job.budget || !spending.isOrphaned(job.run_id)) return true;
      refunds.push(
        pace(services, job.budget, [
          { type: "leave", run_id: job.run_id },
          { type: "settle", settlement: { id: job.execution_id, outcome: "unused" } },
        ]),
      );
      return false;
    });
    const [response] = await Promise.all([worker({ Records: remaining }), ...refunds]);
    return response;
  };
}
