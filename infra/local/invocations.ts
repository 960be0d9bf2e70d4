import { setTimeout as sleep } from "node:timers/promises";
import type { Worker } from "../../functions/worker/handler.ts";

/** Long enough for a message that one invocation sent to start the next. */
const IDLE_MS = 250;
const LONGEST_WAIT_MS = 15_000;

export function trackInvocations(worker: Worker): { handler: Worker; untilIdle(): Promise<void> } {
  let running = 0;
  let lastEndedAt = 0;
  return {
    async handler(event) {
      running++;
      try {
        return await worker(event);
      } finally {
        running--;
        lastEndedAt = Date.now();
      }
    },
    async untilIdle() {
      const deadline = Date.now() + LONGEST_WAIT_MS;
      while ((running > 0 || Date.now() - lastEndedAt < IDLE_MS) && Date.now() < deadline) await sleep(IDLE_MS / 5);
    },
  };
}
