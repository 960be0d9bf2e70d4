import { sum } from "../../numbers.ts";
import type { BucketName, RateReport } from "../../pacing/rate-report.ts";

type Headers = Record<string, string>;

const openAiHeaders = (name: string): [string, string] => [
  `x-ratelimit-limit-${name}`,
  `x-ratelimit-remaining-${name}`,
];
const anthropicHeaders = (name: string): [string, string] => [
  `anthropic-ratelimit-${name}-limit`,
  `anthropic-ratelimit-${name}-remaining`,
];

const BUCKET_HEADERS: [bucket: BucketName, limit: string, remaining: string][] = [
  ["requests", ...openAiHeaders("requests")],
  ["tokens", ...openAiHeaders("tokens")],
  ["tokens", ...openAiHeaders("project-tokens")],
  ["requests", ...anthropicHeaders("requests")],
  ["tokens", ...anthropicHeaders("tokens")],
  ["input_tokens", ...anthropicHeaders("input-tokens")],
  ["output_tokens", ...anthropicHeaders("output-tokens")],
];

const UNIT_MS: Record<string, number> = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

/** Null for an absent header, and for the -1 that some gateways send to mean "unknown". */
function readCount(value: string | undefined): number | null {
  const count = value ? Number(value) : Number.NaN;
  return Number.isFinite(count) && count >= 0 ? count : null;
}

function readBuckets(headers: Headers): RateReport["buckets"] {
  const buckets: RateReport["buckets"] = {};
  for (const [name, limitHeader, remainingHeader] of BUCKET_HEADERS) {
    const limit = readCount(headers[limitHeader]);
    if (limit && limit < (buckets[name]?.limit ?? Infinity)) {
      buckets[name] = { limit, remaining: readCount(headers[remainingHeader]) };
    }
  }
  // Beside these two, Anthropic's combined figure is derived from them, and is no bucket of its own.
  if (buckets.input_tokens && buckets.output_tokens) delete buckets.tokens;
  return buckets;
}

function waitInHeaders(headers: Headers, now: number): number | null {
  const milliseconds = readCount(headers["retry-after-ms"]);
  if (milliseconds !== null) return milliseconds;
  const retryAfter = headers["retry-after"] ?? "";
  const seconds = readCount(retryAfter);
  if (seconds !== null) return seconds * 1000;
  const date = retryAfter.endsWith("GMT") ? Date.parse(retryAfter) : Number.NaN;
  return Number.isNaN(date) ? null : Math.max(0, date - now);
}

/** OpenAI writes "Please try again in 1m41.724s", and may send no header. */
function waitInMessage(message: string): number | null {
  const duration = /try again in ([\d.hms]{2,24})/i.exec(message)?.[1] ?? "";
  const parts = [...duration.matchAll(/(\d+(?:\.\d+)?)(ms|[hms])/g)];
  return parts.length > 0
    ? Math.round(sum(parts.map(([, amount, unit = ""]) => Number(amount) * (UNIT_MS[unit] ?? 0))))
    : null;
}

export function readRate(headers: Headers, errorMessage: string, now: number): RateReport {
  return { buckets: readBuckets(headers), retry_after_ms: waitInHeaders(headers, now) ?? waitInMessage(errorMessage) };
}
