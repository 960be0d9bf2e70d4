import { z } from "zod";
import { RateReport } from "../pacing/rate-report.ts";
import { Failure } from "../scoring/failure.ts";
import { Usage } from "./model.ts";

export const Protocol = z.enum(["builtin", "openai", "openai-compatible", "anthropic", "bedrock", "http-target"]);
export type Protocol = z.infer<typeof Protocol>;

/** The exact text that is posted. Credentials are added while sending and are never part of it. */
export const WireRequest = z.object({ url: z.string(), headers: z.record(z.string(), z.string()), body: z.string() });
export type WireRequest = z.infer<typeof WireRequest>;

export const WireResponse = z.object({ status: z.int(), headers: z.record(z.string(), z.string()), body: z.string() });
export type WireResponse = z.infer<typeof WireResponse>;

export const Reply = z.object({
  text: z.string(),
  finish_reason: z.enum(["stop", "length", "refusal", "unknown"]),
  provider_finish_reason: z.string().nullable(),
  usage: Usage.nullable(),
});
export type Reply = z.infer<typeof Reply>;

/** One request and what came of it. A truncated or refused reply has both `reply` (it was billed) and `failure`. */
export const Exchange = z.object({
  provider: z.string(),
  model: z.string(),
  protocol: Protocol,
  started_at: z.iso.datetime(),
  duration_ms: z.number(),
  request: WireRequest,
  response: WireResponse.nullable(),
  reply: Reply.nullable(),
  failure: Failure.nullable(),
  /** The server took the connection, and closed it before a whole response. */
  is_disconnected: z.boolean().optional(),
  rate: RateReport,
});
export type Exchange = z.infer<typeof Exchange>;
