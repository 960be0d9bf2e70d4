import { type Job, QueueMessage } from "../../shared/queue/jobs.ts";

/** Sent by a command on each poll of an unfinished run or gate. A deployment ignores it. */
export const FOLLOW_HEADER = "x-plumbline-follow";
/** Set on API responses while the stack makes no provider, judge or target call. */
export const PAUSED_HEADER = "x-plumbline-paused";

/** Well above a follower's poll interval. Spending stops this long after the last follower exits or is killed. */
const FOLLOW_TIMEOUT_MS = 5000;

/** An allowlist, so that a new kind of job is held by default. `gate` and `nightly` launch runs. */
const NON_SPENDING_JOBS = new Set<Job["kind"]>(["finish", "rescore", "export", "prune", "trace"]);

export type SpendingMode = "always" | "while-followed";

export interface Followed {
  runId?: number;
  gateId?: string | null;
}

export function formatFollowHeader({ runId, gateId }: Followed): string {
  return new URLSearchParams({ run: String(runId ?? ""), gate: gateId ?? "" }).toString();
}

export function parseFollowHeader(header: string): Followed {
  const fields = new URLSearchParams(header);
  return { runId: Number(fields.get("run")) || undefined, gateId: fields.get("gate") };
}

export function parseJob(messageBody: string): Job | undefined {
  return QueueMessage.safeParse(JSON.parse(messageBody)).data?.job;
}

/** Decides when the embedded stack may run jobs that lead to a provider, judge or target call. */
export class SpendingPolicy {
  readonly mode: SpendingMode;
  readonly #orphanedRunIds: Set<number>;
  readonly #followedGateIds = new Set<string>();
  #allowedUntil: number;

  /** `orphanedRunIds` were left unfinished by an earlier process. Each stays paused until it is itself followed. */
  constructor(mode: SpendingMode, orphanedRunIds: number[]) {
    this.mode = mode;
    this.#orphanedRunIds = new Set(orphanedRunIds);
    this.#allowedUntil = mode === "always" ? Infinity : 0;
  }

  get isPaused(): boolean {
    return performance.now() >= this.#allowedUntil;
  }

  /** False while no worker of this process can have leased an execution. */
  get hasEverAllowed(): boolean {
    return this.#allowedUntil > 0;
  }

  isOrphaned(runId: number): boolean {
    return this.#orphanedRunIds.has(runId);
  }

  /** Returns whether a job that was held may now run. */
  recordFollower({ runId, gateId }: Followed): boolean {
    const wasPaused = this.isPaused;
    const isAdopted = runId !== undefined && this.#orphanedRunIds.delete(runId);
    const isNewGate = gateId ? !this.#followedGateIds.has(gateId) : false;
    if (gateId) this.#followedGateIds.add(gateId);
    this.#allowedUntil = Math.max(this.#allowedUntil, performance.now() + FOLLOW_TIMEOUT_MS);
    return wasPaused || isAdopted || isNewGate;
  }

  shouldHold(messageBody: string): boolean {
    if (this.mode === "always") return false;
    const job = parseJob(messageBody);
    if (job && NON_SPENDING_JOBS.has(job.kind)) return false;
    if (!job || this.isPaused) return true;
    switch (job.kind) {
      case "pace":
        return false;
      case "execute":
        // Holding a granted call would keep its slot from the followed runs, so `skipOrphanedCalls` refunds it.
        return !job.budget && this.isOrphaned(job.run_id);
      case "start":
      case "batch":
        return this.isOrphaned(Number.parseInt(job.id, 10));
      case "gate":
        return !this.#followedGateIds.has(job.id);
      default:
        return true;
    }
  }
}
