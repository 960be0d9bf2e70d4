import type { Services } from "../services.ts";

/** Short, so that a dead worker's job is soon taken up again. A live worker renews it. */
const LEASE_MS = 18_000;

export function leaseEnd(): number {
  return Date.now() + LEASE_MS;
}

/** Renews a lease for as long as `work` lasts. No renewal lands after this returns. */
export async function whileRenewing<Value>(
  { log }: Services,
  renew: (until: number) => Promise<unknown>,
  work: () => Promise<Value>,
): Promise<Value> {
  let renewal: Promise<unknown> = Promise.resolve();
  const timer = setInterval(() => {
    renewal = renewal.then(() => renew(leaseEnd())).catch((error) => log.error("Could not renew a lease", error));
  }, LEASE_MS / 3).unref();
  try {
    return await work();
  } finally {
    clearInterval(timer);
    await renewal;
  }
}
