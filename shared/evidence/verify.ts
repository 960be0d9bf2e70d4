import { z } from "zod";
import { BadInputError, describeIssue } from "../errors.ts";
import { sha256 } from "../hash.ts";
import { BUNDLE_SCHEMA_VERSION, Bundle, type LlmRequest, type LlmResponse } from "./bundle.ts";
import { type Call, callsOf, describeRequest, describeResponse, rebuildBody } from "./calls.ts";
import { bundleHash, differingFields, isNestedWithin } from "./canonical.ts";
import { restored, withoutRawRequest } from "./slim.ts";
import { outcomeFaults } from "./verify-outcome.ts";

/** Far deeper than any reply that we store. */
const MAX_DEPTH = 200;
const OWN_FIELDS = ["bundle_id", "workflow", "integrity", "attempts", "dataset_snapshot", "assistant_context"];

export interface Verification {
  faults: string[];
  /** With every text back in place. Null when there are faults. */
  bundle: Bundle | null;
}

/** Loose enough that a changed byte in a key is a fault in a bundle, and not some other file. */
function assertIsBundle(content: unknown, source: string): asserts content is Record<string, unknown> {
  const fields = z.record(z.string(), z.unknown()).safeParse(content).data ?? {};
  const has = (field: string): boolean => field in fields;
  if (OWN_FIELDS.filter(has).length < 3 || !isNestedWithin(content, MAX_DEPTH)) {
    throw new BadInputError(`${source}: not a bundle; \`plumbline bundle export\` writes one`);
  }
  if (!has("attempts") && !has("dataset_snapshot")) {
    throw new BadInputError(`${source}: another tool's ${BUNDLE_SCHEMA_VERSION}, with no record of the bytes sent`);
  }
}

function requestFaults(place: string, request: LlmRequest, isSlim: boolean): string[] {
  const body = rebuildBody(request);
  if (sha256(body) !== request.wire_sha256) return [`${place}: its messages do not rebuild the bytes that were sent`];
  try {
    const read = describeRequest({ ...request, url: request.provider_url, body });
    const fields = differingFields(isSlim ? withoutRawRequest(read) : read, request);
    return fields.map((field) => `${place}.${field}: differs from the bytes that were sent`);
  } catch (error) {
    if (error instanceof BadInputError || error instanceof z.ZodError)
      return [`${place}: not a ${request.protocol} request`];
    throw error;
  }
}

function responseFaults(place: string, response: LlmResponse, request: LlmRequest, isSlim: boolean): string[] {
  const { status, headers, wire_body: body } = response;
  if (body === undefined) return isSlim ? [] : [`${place}.wire_body: is missing`];
  const fields = differingFields(describeResponse(request.protocol, { status, headers, body }), response);
  return fields.map((field) => `${place}.${field}: differs from the bytes that were received`);
}

function callFaults({ attempt, request, response }: Call, index: number, bundle: Bundle): string[] {
  const place = `attempts.${index}`;
  const isSlim = bundle.slim_applied === true;
  if (!request) return [`${place}.request_sha256: no request in the bundle has this hash`];
  const responsePlace = attempt.attempt === bundle.workflow.attempt ? "llm_response" : `${place}.llm_response`;
  const brief = {
    model: attempt.model,
    http_status: attempt.http_status,
    finish_reason: attempt.finish_reason ?? "error",
  };
  const told = {
    model: request.model,
    http_status: response?.status ?? null,
    finish_reason: response?.finish_reason ?? "error",
  };
  return [
    ...(attempt.llm_request ? requestFaults(`${place}.llm_request`, attempt.llm_request, isSlim) : []),
    ...(response ? responseFaults(responsePlace, response, request, isSlim) : []),
    ...differingFields(brief, told).map((field) => `${place}.${field}: differs from its request and response`),
  ];
}

/**
 * Offline. It shows that a bundle is whole and agrees with itself; only a hash from a source that you trust shows who
 * made it. Throws BadInputError when `content` is no bundle at all.
 */
export function verifyBundle(content: unknown, source: string): Verification {
  assertIsBundle(content, source);
  const parsed = Bundle.safeParse(content);
  if (!parsed.success) return { faults: [describeIssue(parsed.error)], bundle: null };

  const bundle = restored(parsed.data);
  const calls = callsOf(bundle);
  // The content as it was read, since parsing drops any key that has been added.
  const isSealed = bundleHash(content as Bundle) === bundle.integrity.bundle_sha256;
  const faults = [
    ...(isSealed ? [] : ["integrity.bundle_sha256: the content has changed since it was exported"]),
    ...(bundle.llm_request ? requestFaults("llm_request", bundle.llm_request, bundle.slim_applied === true) : []),
    ...calls.flatMap((call, index) => callFaults(call, index, bundle)),
    // Changed labels or checks may not even be fit to run.
    ...(isSealed ? outcomeFaults(bundle, calls) : []),
  ];
  return { faults, bundle: faults.length === 0 ? bundle : null };
}
