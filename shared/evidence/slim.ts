import type { Bundle, BundleInput, BundleMessage, LlmRequest, LlmResponse } from "./bundle.ts";
import { sealed } from "./canonical.ts";

const SHORT_HASH = 12;

type Swap = [from: string, to: string];

function markerOf({ name, sha256 }: BundleInput): string {
  return `[see inputs.${name} sha256:${sha256.slice(0, SHORT_HASH)}]`;
}

/** Replaces each string that is, as a whole, one of the swaps. */
function swapped<Value>(value: Value, swaps: Swap[]): Value {
  const table = new Map(swaps);
  return JSON.parse(JSON.stringify(value), (_key, each) => table.get(each) ?? each);
}

function toMarkers(inputs: BundleInput[]): Swap[] {
  return inputs.flatMap((input): Swap[] => (input.text ? [[input.text, markerOf(input)]] : []));
}

function toTexts(inputs: BundleInput[]): Swap[] {
  return toMarkers(inputs).map(([text, marker]) => [marker, text]);
}

/** Only the input's own text leaves a message. Whatever was put around it stays. */
function slimMessage(message: BundleMessage, index: number, request: LlmRequest, inputs: BundleInput[]): BundleMessage {
  const { role, content } = message;
  const input = inputs.find(({ name }) => name === (role === "system" ? "system_prompt" : "article_text"));
  if (!input?.text) return message;
  const block = request.sections.find((section) => section.message === index && section.name === "content_block");
  const at = content.indexOf(input.text, block?.start);
  if (at === -1) return message;
  const slim = content.slice(0, at) + markerOf(input) + content.slice(at + input.text.length);
  return { role, content: slim, _slim_stripped: true, _slim_input: { name: input.name, at } };
}

function wholeMessage({ role, content, _slim_input: cut }: BundleMessage, inputs: BundleInput[]): BundleMessage {
  const input = inputs.find(({ name }) => name === cut?.name);
  if (!cut || !input || !content.startsWith(markerOf(input), cut.at)) return { role, content };
  return { role, content: content.slice(0, cut.at) + input.text + content.slice(cut.at + markerOf(input).length) };
}

export function withoutRawRequest({ raw_payload: _raw, payload_sha256: _hash, ...rest }: LlmRequest): LlmRequest {
  return rest;
}

function withoutRawResponse(response: LlmResponse): LlmResponse {
  const { raw_response: _raw, response_sha256: _hash, wire_body: _body, ...rest } = response;
  return rest;
}

function withCalls(
  bundle: Bundle,
  onRequest: (request: LlmRequest) => LlmRequest,
  onResponse: (response: LlmResponse) => LlmResponse = (response) => response,
): Bundle {
  return {
    ...bundle,
    llm_request: bundle.llm_request && onRequest(bundle.llm_request),
    llm_response: bundle.llm_response && onResponse(bundle.llm_response),
    attempts: bundle.attempts.map((attempt) => ({
      ...attempt,
      ...(attempt.llm_request && { llm_request: onRequest(attempt.llm_request) }),
      ...(attempt.llm_response && { llm_response: onResponse(attempt.llm_response) }),
    })),
  };
}

function withPrompts(bundle: Bundle, swaps: Swap[]): Bundle {
  const { config_snapshot: config } = bundle;
  return { ...bundle, config_snapshot: { ...config, agent_prompts: swapped(config.agent_prompts, swaps) } };
}

/** Holds each long text once, and no raw copies. The result must be sealed again. */
export function slimmed(bundle: Bundle): Bundle {
  const { inputs, extraction_context, integrity } = bundle;
  const slimRequest = (request: LlmRequest): LlmRequest => ({
    ...withoutRawRequest(request),
    messages: request.messages.map((message, index) => slimMessage(message, index, request, inputs)),
    provider_payload_verbatim: swapped(request.provider_payload_verbatim, toMarkers(inputs)),
  });
  return {
    ...withPrompts(withCalls(bundle, slimRequest, withoutRawResponse), toMarkers(inputs)),
    ...(extraction_context && { extraction_context: { parsed_result: extraction_context.parsed_result } }),
    integrity: { ...integrity, warnings: [...integrity.warnings, "SLIM_TRANSFORM_APPLIED"] },
    slim_applied: true,
  };
}

/**
 * For a slim zip, whose `_prompts.json` lists the system prompts. The config snapshot then holds the bundle's one
 * copy, so that it can leave the zip and still be verified and replayed.
 */
export function withSharedPrompt(slim: Bundle): { bundle: Bundle; prompt?: BundleInput & { _slim_ref: string } } {
  const input = slim.inputs.find(({ name }) => name === "system_prompt");
  const [configured] = Object.values(slim.config_snapshot.agent_prompts);
  if (!input || configured?.system !== markerOf(input)) return { bundle: slim };
  const prompt = { ...input, _slim_ref: input.sha256.slice(0, SHORT_HASH) };
  const inputs = slim.inputs.map((each) => (each === input ? { ...prompt, text: null } : each));
  return { bundle: sealed({ ...withPrompts(slim, toTexts([input])), inputs }), prompt };
}

/** Puts every text back where it was sent. Raw copies that slimming dropped stay out. */
export function restored(bundle: Bundle): Bundle {
  if (!bundle.slim_applied) return bundle;
  const [configured] = Object.values(bundle.config_snapshot.agent_prompts);
  const inputs = bundle.inputs.map(({ _slim_ref, ...input }) =>
    _slim_ref ? { ...input, text: configured?.system ?? null } : input,
  );
  const wholeRequest = (request: LlmRequest): LlmRequest => ({
    ...request,
    messages: request.messages.map((message) => wholeMessage(message, inputs)),
    provider_payload_verbatim: swapped(request.provider_payload_verbatim, toTexts(inputs)),
  });
  return { ...withPrompts(withCalls(bundle, wholeRequest), toTexts(inputs)), inputs };
}
