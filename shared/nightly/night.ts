import { z } from "zod";

/** What the schedule sends. It may arrive twice, or late. */
export const NightlyRequest = z.object({
  scheduled_at: z.iso.datetime({ offset: true }),
  time_zone: z.string(),
  /** None means all. */
  datasets: z.array(z.string()).default([]),
  max_cost_usd: z.number().positive(),
  batch: z.boolean().default(false),
  webhook: z.boolean().default(false),
});
export type NightlyRequest = z.infer<typeof NightlyRequest>;

export const NightReport = z.object({
  outcome: z.enum(["passed", "regressed", "incomplete", "failed"]),
  title: z.string(),
  lines: z.array(z.string()),
});
export type NightReport = z.infer<typeof NightReport>;

export const Channel = z.enum(["audit", "sns", "webhook"]);
export type Channel = z.infer<typeof Channel>;

export const Night = z.object({
  /** The calendar date in the schedule's time zone. A night runs once for each. */
  date: z.iso.date(),
  request: NightlyRequest,
  opened_at: z.number(),
  gate_id: z.string().nullable(),
  notes: z.array(z.string()),
  report: NightReport.nullable(),
  delivered: z.array(Channel),
});
export type Night = z.infer<typeof Night>;

export function dateOfNight({ scheduled_at, time_zone }: NightlyRequest): string {
  // Sweden writes dates as ISO 8601 does.
  return new Date(scheduled_at).toLocaleDateString("sv-SE", { timeZone: time_zone });
}
