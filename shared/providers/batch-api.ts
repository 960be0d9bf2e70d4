import type { z } from "zod";
import { describeIssue } from "../errors.ts";
import { parseJson } from "../extraction/json.ts";
import type { WireRequest, WireResponse } from "../models/exchange.ts";
import type { Failure } from "../scoring/failure.ts";
import type { Endpoint } from "./endpoint.ts";
import type { HttpCall } from "./http.ts";
import type { Outcome } from "./outcome.ts";
import { isSuccess, providerFailure } from "./protocols/errors.ts";

export interface BatchRow {
  /** Unique in its batch: 1 to 64 letters, digits, `-` and `_`. */
  id: string;
  request: WireRequest;
}

export interface BatchResults {
  createdAt: number;
  endedAt: number;
  outcomes: Map<string, Outcome>;
  /** Why a row has no outcome, where the batch as a whole says. */
  failure?: Failure;
}

/** One vendor's batch routes. */
export interface BatchApi {
  /** A row as the vendor wants it, holding the request's body byte for byte. */
  encodeRow(row: BatchRow): string;
  submit(endpoint: Endpoint, encodedRows: string[]): Promise<string>;
  /** Null while the batch is still running. */
  collect(endpoint: Endpoint, batchId: string): Promise<BatchResults | null>;
  cancel(endpoint: Endpoint, batchId: string): Promise<void>;
}

/** A call to the batch API itself failed. `failure` says whether another try is worthwhile. */
export class BatchCallError extends Error {
  override name = "BatchCallError";
  readonly failure: Failure;

  constructor(failure: Failure) {
    super(failure.message);
    this.failure = failure;
  }
}

export const EXPIRED: Failure = { reason: "timeout", message: "The batch expired before this request ran" };
export const CANCELLED: Failure = { reason: "cancelled", message: "The batch was cancelled before this request ran" };

/** The body of a successful call. */
export async function callBatchApi(endpoint: Endpoint, call: Partial<HttpCall> & { path: string }): Promise<string> {
  const { callEndpoint } = await import("./http.ts");
  const outcome = await callEndpoint(endpoint, { method: "GET", headers: {}, body: "", expects: "reply", ...call });
  if ("failure" in outcome) throw new BatchCallError(outcome.failure);
  const { response } = outcome;
  // A file of one failed row would itself read as an error under HTTP 200.
  const isFile = call.expects === "file" && isSuccess(response);
  const failure = isFile ? null : providerFailure(response, parseJson(response.body));
  if (failure) throw new BatchCallError(failure);
  return response.body;
}

export function parseBatchReply<Schema extends z.ZodType>(schema: Schema, body: string): z.output<Schema> {
  const parsed = schema.safeParse(parseJson(body));
  if (parsed.success) return parsed.data;
  const message = `The batch API's reply is not what it should be: ${describeIssue(parsed.error)}`;
  throw new BatchCallError({ reason: "provider_error", message });
}

/** A line that cannot be read is passed over, which fails its own row and keeps the rest that were paid for. */
export function readResultLines(schema: z.ZodType<[string, Outcome]>, file: string): [string, Outcome][] {
  return file
    .split("\n")
    .map((line) => schema.safeParse(parseJson(line)).data)
    .filter((entry) => entry !== undefined);
}

export function rowResponse(status: number, body: unknown): WireResponse {
  return { status, headers: {}, body: JSON.stringify(body) };
}
