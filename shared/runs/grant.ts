import type { Settlement } from "../pacing/budget.ts";
import type { ExecuteJob } from "../queue/jobs.ts";
import type { Services } from "../services.ts";
import { pace } from "./dispatcher.ts";
import type { Attempt } from "./execution.ts";

function settlementOf(id: number, attempt: Attempt | null): Settlement {
  if (attempt?.delivery !== "live") return { id, outcome: "unused" };
  const { failure, reply, rate, started_at, duration_ms } = attempt.exchange;
  const reason = failure?.reason;
  const outcome = reply ? "ok" : reason === "throttled" || reason === "timeout" ? reason : "error";
  const sent_at = Date.parse(started_at);
  return { id, outcome, sent_at, replied_at: Math.round(sent_at + duration_ms), usage: reply?.usage ?? null, rate };
}

/** Tells the job's budget how its call went, or that none was made. Never rejects: a grant also expires by itself. */
export async function settleGrant(services: Services, job: ExecuteJob, attempt: Attempt | null = null): Promise<void> {
  const { budget } = job;
  if (!budget) return;
  const event = { type: "settle", settlement: settlementOf(job.execution_id, attempt) } as const;
  await pace(services, budget, [event])
    .catch(() => services.queue.send({ kind: "pace", budget, event }))
    .catch((error) => services.log.error("Could not settle a call with its budget", error));
}
