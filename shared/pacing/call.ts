import { z } from "zod";
import { Usage } from "../models/model.ts";
import { Limits } from "../models/settings.ts";
import { RateReport } from "./rate-report.ts";

export const PacingRules = z.object({ limits: Limits, timeout_ms: z.number().positive() });
export type PacingRules = z.infer<typeof PacingRules>;

/** A call that wants to start. Its input is an estimate, from its characters. */
export const Demand = z.object({ id: z.number(), input_tokens: z.number(), max_output_tokens: z.number() });
export type Demand = z.infer<typeof Demand>;

export const SentCall = z.object({
  id: z.number(),
  outcome: z.enum(["ok", "throttled", "timeout", "error"]),
  sent_at: z.number(),
  replied_at: z.number(),
  usage: Usage.nullable(),
  rate: RateReport,
});
export type SentCall = z.infer<typeof SentCall>;

/** What became of a grant. An unused one was never sent, and is refunded. */
export const Settlement = z.discriminatedUnion("outcome", [
  z.object({ id: z.number(), outcome: z.literal("unused") }),
  SentCall,
]);
export type Settlement = z.infer<typeof Settlement>;
