import { z } from "zod";

export const BucketName = z.enum(["requests", "tokens", "input_tokens", "output_tokens"]);
export type BucketName = z.infer<typeof BucketName>;

/** What one reply's headers said about the provider's per-minute limits. */
export const RateReport = z.object({
  buckets: z.partialRecord(BucketName, z.object({ limit: z.number(), remaining: z.number().nullable() })),
  retry_after_ms: z.number().nullable(),
});
export type RateReport = z.infer<typeof RateReport>;
