import { z } from "zod";
import type { Failure } from "../scoring/failure.ts";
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
import { providerFailure } from "./protocols/errors.ts";
import { JSON_HEADERS } from "./protocols/protocol.ts";

const ROW_URL = "/v1/chat/completions";
const ENDED_STATUSES = ["completed", "failed", "expired", "cancelled"];
const FAILURE_OF_CODE = new Map([
  ["batch_expired", EXPIRED],
  ["batch_cancelled", CANCELLED],
]);

const Created = z.object({ id: z.string() });
const BatchError = z.object({ code: z.string().nullish(), message: z.string().nullish() });
const Instant = z.number().transform((seconds) => seconds * 1000);

const Batch = z.object({
  status: z.string(),
  created_at: Instant,
  completed_at: Instant.nullish(),
  output_file_id: z.string().nullish(),
  error_file_id: z.string().nullish(),
  errors: z.object({ data: z.array(BatchError).default([]) }).nullish(),
});
type Batch = z.infer<typeof Batch>;

function failureOfError(error: z.infer<typeof BatchError>): Failure {
  const known = FAILURE_OF_CODE.get(error.code ?? "");
  if (known) return known;
  // The queue of batch tokens is full, and empties as earlier batches end.
  const status = error.code === "token_limit_exceeded" ? 429 : 400;
  const reason = providerFailure(rowResponse(status, { error }), { error })?.reason ?? "rejected";
  return { reason, message: `The batch did not run this request: ${error.message ?? error.code}` };
}

const ResultLine = z.union([
  z
    .object({ custom_id: z.string(), response: z.object({ status_code: z.int(), body: z.json() }) })
    .transform(({ custom_id, response }): [string, Outcome] => [
      custom_id,
      { response: rowResponse(response.status_code, response.body) },
    ]),
  z
    .object({ custom_id: z.string(), error: BatchError })
    .transform(({ custom_id, error }): [string, Outcome] => [custom_id, { failure: failureOfError(error) }]),
]);

function failureOfBatch({ status, errors }: Batch): Failure | undefined {
  const [error] = errors?.data ?? [];
  return error ? failureOfError(error) : FAILURE_OF_CODE.get(`batch_${status}`);
}

async function submit(endpoint: Endpoint, encodedRows: string[]): Promise<string> {
  const file = new File([`${encodedRows.join("\n")}\n`], "requests.jsonl");
  const uploaded = await callBatchApi(endpoint, { method: "POST", path: "../files", form: { purpose: "batch", file } });
  const input_file_id = parseBatchReply(Created, uploaded).id;
  const body = JSON.stringify({ input_file_id, endpoint: ROW_URL, completion_window: "24h" });
  const created = await callBatchApi(endpoint, { method: "POST", path: "../batches", headers: JSON_HEADERS, body });
  return parseBatchReply(Created, created).id;
}

async function readResultFile(endpoint: Endpoint, fileId: string): Promise<[string, Outcome][]> {
  const path = `../files/${encodeURIComponent(fileId)}/content`;
  return readResultLines(ResultLine, await callBatchApi(endpoint, { path, expects: "file" }));
}

function batchPath(batchId: string): string {
  return `../batches/${encodeURIComponent(batchId)}`;
}

async function collect(endpoint: Endpoint, batchId: string): Promise<BatchResults | null> {
  const batch = parseBatchReply(Batch, await callBatchApi(endpoint, { path: batchPath(batchId) }));
  if (!ENDED_STATUSES.includes(batch.status)) return null;
  const fileIds = [batch.error_file_id, batch.output_file_id].filter((id) => typeof id === "string");
  const files = await Promise.all(fileIds.map((id) => readResultFile(endpoint, id)));
  return {
    createdAt: batch.created_at,
    endedAt: batch.completed_at ?? Date.now(),
    outcomes: new Map(files.flat()),
    failure: failureOfBatch(batch),
  };
}

export const openAiBatchApi: BatchApi = {
  encodeRow: ({ id, request }) =>
    `{"custom_id":${JSON.stringify(id)},"method":"POST","url":"${ROW_URL}","body":${request.body}}`,
  submit,
  collect,
  async cancel(endpoint, batchId) {
    await callBatchApi(endpoint, { method: "POST", path: `${batchPath(batchId)}/cancel` });
  },
};
