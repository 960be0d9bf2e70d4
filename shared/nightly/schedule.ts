import type { Services } from "../services.ts";
import { listOpenNights, openNight } from "../store/nights.ts";
import { dateOfNight, type NightlyRequest } from "./night.ts";

/** However often the schedule fires for one date, there is one night. */
export async function startNight(services: Services, request: NightlyRequest): Promise<void> {
  const date = dateOfNight(request);
  await openNight(services, {
    date,
    request,
    opened_at: Date.now(),
    gate_id: null,
    notes: [],
    report: null,
    delivered: [],
  });
  await services.queue.send({ kind: "nightly", id: date });
}

/** Has a worker look at every night that is not yet reported, so that one that hangs is noticed. */
export async function sweepNights(services: Services): Promise<void> {
  const dates = await listOpenNights(services);
  await services.queue.sendAll(dates.map((id) => ({ job: { kind: "nightly", id } })));
}
