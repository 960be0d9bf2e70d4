import { z } from "zod";
import { NightlyRequest } from "../../shared/nightly/night.ts";
import { startNight, sweepNights } from "../../shared/nightly/schedule.ts";
import { sweep } from "../../shared/runs/sweep.ts";
import type { Services } from "../../shared/services.ts";

const ScheduledEvent = z.discriminatedUnion("task", [
  z.object({ task: z.literal("sweep") }),
  NightlyRequest.extend({ task: z.literal("nightly") }),
]);
export type ScheduledEvent = z.input<typeof ScheduledEvent>;

export function createScheduler(services: Services): (event: ScheduledEvent) => Promise<void> {
  return async (input) => {
    const event = ScheduledEvent.parse(input);
    if (event.task === "nightly") return startNight(services, event);
    await Promise.all([sweep(services), sweepNights(services)]);
  };
}
