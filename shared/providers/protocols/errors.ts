import { z } from "zod";
import type { WireResponse } from "../../models/exchange.ts";
import type { Failure, FailureReason } from "../../scoring/failure.ts";

const MAX_MESSAGE_LENGTH = 600;

const Text = z.union([z.string(), z.number().transform(String)]).catch("");

/** OpenAI and Anthropic nest their error, LM Studio sends a string, and Bedrock and vLLM use the top level. */
const ErrorFields = z.object({
  message: Text,
  type: Text,
  code: Text,
  details: z.object({ error_code: Text }).catch({ error_code: "" }),
});
const ErrorBody = z.union([
  z.object({ error: ErrorFields }).transform(({ error }) => error),
  z.object({ error: z.string().min(1) }).transform(({ error }) => ErrorFields.parse({ message: error })),
]);

interface ProviderError {
  status: number;
  /** Every code and type that came with it, separated by spaces. */
  codes: string;
  message: string;
}

interface Rule {
  reason: FailureReason;
  codes?: RegExp;
  message?: RegExp;
}

/** Providers reuse status 429, and even its code, for faults that no wait will mend. */
const RULES_BEFORE_THROTTLING: Rule[] = [
  {
    reason: "too_long",
    codes: /context_length_exceeded|request_too_large|exceed_context_size/,
    message: /^request too large/i,
  },
  {
    reason: "quota_exceeded",
    codes: /insufficient_quota|credit_balance|billing_|spend_limit|usage_limit|ServiceQuotaExceeded/,
    message: /credit balance is too low|specified (?:workspace )?API usage limits|(?:requests|tokens) per day/i,
  },
  { reason: "provider_error", codes: /ModelNotReady/ },
];

/** The first that matches wins. */
const RULES: Rule[] = [
  ...RULES_BEFORE_THROTTLING,
  {
    reason: "throttled",
    codes: /rate_limit|slow_down|overloaded|Throttling/,
    message: /server busy|maximum pending requests/i,
  },
  {
    reason: "too_long",
    message:
      /(?:prompt|input) is too long|too many input tokens|context (?:length|window|size|limit)|context overflow/i,
  },
  {
    reason: "not_ready",
    codes: /model_not_found|not_found_error/,
    message:
      /no models? (?:is |are )?loaded|model is not loaded|failed to load model|invalid model identifier|model identifier is invalid|on-demand throughput/i,
  },
  { reason: "auth_failed", codes: /invalid_api_key|authentication_error|permission_error/ },
  { reason: "refused", codes: /content_filter|content_policy|invalid_prompt/ },
  { reason: "rejected", codes: /invalid_request_error/ },
];

function reasonOfStatus(status: number): FailureReason {
  if (status === 401 || status === 403) return "auth_failed";
  if (status === 402) return "quota_exceeded";
  if (status === 408 || status === 504) return "timeout";
  if (status === 413) return "too_long";
  if (status === 429 || status === 529) return "throttled";
  if (status === 424 || status >= 500 || status < 300) return "provider_error";
  return "rejected";
}

function reasonOf({ status, codes, message }: ProviderError): FailureReason {
  const byStatus = status === 404 ? "not_ready" : reasonOfStatus(status);
  const rules = status === 429 ? RULES_BEFORE_THROTTLING : RULES;
  const byRule = rules.find((rule) => rule.codes?.test(codes) || rule.message?.test(message))?.reason;
  // OpenAI puts the type `invalid_request_error` on nearly everything, so any error status says more.
  return !byRule || (byRule === "rejected" && status >= 300) ? byStatus : byRule;
}

function describe({ status }: WireResponse, detail: string): string {
  if (status >= 300 && status < 400) return `HTTP ${status}: redirects are not followed; configure the final address`;
  const line = detail.slice(0, MAX_MESSAGE_LENGTH).replace(/\s+/g, " ").trim();
  return line ? `HTTP ${status}: ${line}` : `HTTP ${status}`;
}

export function isSuccess({ status }: WireResponse): boolean {
  return status >= 200 && status < 300;
}

/** Null when the response is not an error. `json` is its parsed body. */
export function providerFailure(response: WireResponse, json: unknown): Failure | null {
  const nested = ErrorBody.safeParse(json).data;
  if (isSuccess(response) && !nested) return null;
  const { message, type, code, details } = nested ?? ErrorFields.safeParse(json).data ?? ErrorFields.parse({});
  const error = {
    // A gateway that has already answered 200 puts the real status in the code.
    status: isSuccess(response) && /^[45]\d\d$/.test(code) ? Number(code) : response.status,
    codes: [type, code, details.error_code, response.headers["x-amzn-errortype"]].join(" "),
    message: (message || response.body).slice(0, MAX_MESSAGE_LENGTH),
  };
  return { reason: reasonOf(error), message: describe(response, error.message) };
}

/** 502 to 504, and Cloudflare's codes for an origin that it cannot reach. */
export function isGatewayError({ status }: WireResponse): boolean {
  return (status >= 502 && status <= 504) || (status >= 520 && status <= 530 && status !== 529);
}

/** The agent read the case and would not take it. Any other 4xx is about the address or the key. */
const CASE_REFUSAL_STATUSES = [400, 409, 422, 451];

function classifyTargetStatus(response: WireResponse): FailureReason {
  if (CASE_REFUSAL_STATUSES.includes(response.status)) return "refused";
  const reason = reasonOfStatus(response.status);
  return reason === "provider_error" && !isGatewayError(response) ? "crashed" : reason;
}

/** A team's own agent has no error vocabulary that we know, so only its status counts. */
export function targetFailure(response: WireResponse): Failure | null {
  if (isSuccess(response)) return null;
  return { reason: classifyTargetStatus(response), message: describe(response, response.body) };
}
