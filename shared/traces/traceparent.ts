import { randomBytes } from "node:crypto";

/** W3C Trace Context, marked as sampled so that the target's own tracer records the call. */
export function newTraceparent(): string {
  return `00-${randomBytes(16).toString("hex")}-${randomBytes(8).toString("hex")}-01`;
}

export function readTraceparent(header: string | undefined): { traceId: string; spanId: string } | undefined {
  const [, traceId, spanId] = /^00-([0-9a-f]{32})-([0-9a-f]{16})-/.exec(header ?? "") ?? [];
  return traceId && spanId ? { traceId, spanId } : undefined;
}
