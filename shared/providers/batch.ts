import { BadInputError } from "../errors.ts";
import type { Exchange, WireRequest } from "../models/exchange.ts";
import type { Failure } from "../scoring/failure.ts";
import { anthropicBatchApi } from "./batch-anthropic.ts";
import { type BatchApi, BatchCallError, type BatchRow } from "./batch-api.ts";
import { openAiBatchApi } from "./batch-openai.ts";
import type { Endpoint } from "./endpoint.ts";
import { toExchange } from "./outcome.ts";

export const BATCH_LIMITS = {
  openai: { maxRequests: 50_000, maxBytes: 200_000_000 },
  anthropic: { maxRequests: 100_000, maxBytes: 256_000_000 },
};

type BatchVendor = keyof typeof BATCH_LIMITS;

const APIS: Record<BatchVendor, BatchApi> = { openai: openAiBatchApi, anthropic: anthropicBatchApi };
/** More than a row's id, its wrapping and its share of the envelope come to. */
const ROW_OVERHEAD_BYTES = 200;
const MISSING: Failure = { reason: "provider_error", message: "The batch ended with no result for this request" };

/** An exchange from a batch lasts as long as the whole batch did. */
export type BatchState = { ended: false } | { ended: true; exchangeFor(id: string, request: WireRequest): Exchange };

export function supportsBatch(endpoint: Endpoint): endpoint is Endpoint & { protocol: BatchVendor } {
  return endpoint.protocol in APIS && !endpoint.isLocal;
}

function vendorOf(endpoint: Endpoint): BatchVendor {
  if (supportsBatch(endpoint)) return endpoint.protocol;
  throw new BadInputError(
    `Provider ${endpoint.provider} has no batch API; leave out --batch, or use openai or anthropic`,
  );
}

/** Groups rows, in order, so that each group fits in one batch. */
export function splitIntoBatches<Row extends BatchRow>(endpoint: Endpoint, rows: readonly Row[]): Row[][] {
  const { maxRequests, maxBytes } = BATCH_LIMITS[vendorOf(endpoint)];
  const batches: Row[][] = [];
  let bytes = 0;
  for (const row of rows) {
    const size = Buffer.byteLength(row.request.body) + ROW_OVERHEAD_BYTES;
    const last = batches.at(-1);
    if (last && last.length < maxRequests && bytes + size <= maxBytes) {
      last.push(row);
      bytes += size;
    } else {
      batches.push([row]);
      bytes = size;
    }
  }
  return batches;
}

/** Gives the batch's id. Like polling and cancelling, it makes one attempt and throws BatchCallError. */
export async function submitBatch(endpoint: Endpoint, rows: readonly BatchRow[]): Promise<string> {
  const api = APIS[vendorOf(endpoint)];
  return api.submit(endpoint, rows.map(api.encodeRow));
}

export async function pollBatch(endpoint: Endpoint, batchId: string): Promise<BatchState> {
  const results = await APIS[vendorOf(endpoint)].collect(endpoint, batchId);
  if (!results) return { ended: false };
  const { createdAt, endedAt, outcomes, failure = MISSING } = results;
  const timing = { startedAt: createdAt, durationMs: Math.max(0, endedAt - createdAt) };
  return {
    ended: true,
    exchangeFor: (id, request) => toExchange(endpoint, request, outcomes.get(id) ?? { failure }, timing),
  };
}

/** Rows that had finished are billed, and a later poll still returns them. Cancelling an ended batch does nothing. */
export async function cancelBatch(endpoint: Endpoint, batchId: string): Promise<void> {
  try {
    await APIS[vendorOf(endpoint)].cancel(endpoint, batchId);
  } catch (error) {
    const hasEnded = error instanceof BatchCallError && error.failure.reason === "rejected";
    if (!hasEnded) throw error;
  }
}
