import { z } from "zod";
import {
  type BatchApi,
  type BatchResults,
  CANCELLED,
  callBatchApi,
  EXPIRED,
  parseBatchReply,
  readResultLines,
  rowResponse,
} from "./batch-api.ts";
import type { Endpoint } from "./endpoint.ts";
import type { Outcome } from "./outcome.ts";
import { anthropic } from "./protocols/anthropic.ts";

const BATCHES_PATH = "messages/batches";
const { headers } = anthropic;

/** A failed row comes without the status that the same error has outside a batch. */
const STATUS_OF_ERROR = new Map([
  ["invalid_request_error", 400],
  ["authentication_error", 401],
  ["billing_error", 402],
  ["permission_error", 403],
  ["not_found_error", 404],
  ["request_too_large", 413],
  ["rate_limit_error", 429],
  ["timeout_error", 504],
  ["overloaded_error", 529],
]);

const Instant = z.iso.datetime({ offset: true }).transform((text) => Date.parse(text));
const Batch = z.object({
  id: z.string(),
  processing_status: z.string(),
  created_at: Instant,
  ended_at: Instant.nullish(),
});

const RowOutcome = z.union([
  z
    .object({ type: z.literal("succeeded"), message: z.json() })
    .transform(({ message }): Outcome => ({ response: rowResponse(200, message) })),
  z
    .object({ type: z.literal("errored"), error: z.looseObject({ error: z.looseObject({ type: z.string() }) }) })
    .transform(
      ({ error }): Outcome => ({ response: rowResponse(STATUS_OF_ERROR.get(error.error.type) ?? 500, error) }),
    ),
  z
    .object({ type: z.enum(["expired", "canceled"]) })
    .transform(({ type }): Outcome => ({ failure: type === "expired" ? EXPIRED : CANCELLED })),
]);

const ResultLine = z
  .object({ custom_id: z.string(), result: RowOutcome })
  .transform(({ custom_id, result }): [string, Outcome] => [custom_id, result]);

function batchPath(batchId: string): string {
  return `${BATCHES_PATH}/${encodeURIComponent(batchId)}`;
}

async function collect(endpoint: Endpoint, batchId: string): Promise<BatchResults | null> {
  const batch = parseBatchReply(Batch, await callBatchApi(endpoint, { path: batchPath(batchId), headers }));
  if (batch.processing_status !== "ended") return null;
  // The batch names a `results_url`, but the key goes only to the configured address.
  const file = await callBatchApi(endpoint, { path: `${batchPath(batchId)}/results`, headers, expects: "file" });
  return {
    createdAt: batch.created_at,
    endedAt: batch.ended_at ?? Date.now(),
    outcomes: new Map(readResultLines(ResultLine, file)),
  };
}

export const anthropicBatchApi: BatchApi = {
  encodeRow: ({ id, request }) => `{"custom_id":${JSON.stringify(id)},"params":${request.body}}`,
  async submit(endpoint, encodedRows) {
    const body = `{"requests":[${encodedRows.join(",")}]}`;
    return parseBatchReply(Batch, await callBatchApi(endpoint, { method: "POST", path: BATCHES_PATH, headers, body }))
      .id;
  },
  collect,
  async cancel(endpoint, batchId) {
    await callBatchApi(endpoint, { method: "POST", path: `${batchPath(batchId)}/cancel`, headers });
  },
};
