import { clip } from "../assistant/excerpt.ts";
import { readTargetReply, type TargetAnswer } from "../assistant/target-reply.ts";
import { usageOf } from "../assistant/target-spend.ts";
import { costOf } from "../models/cost.ts";
import type { Exchange } from "../models/exchange.ts";
import { readMessages } from "../providers/request.ts";
import type { Attempt } from "../runs/execution.ts";
import { type DraftSpan, GEN_AI, toAttributes, usageAttributes } from "./span.ts";
import { targetSpans } from "./target-spans.ts";
import type { Attributes } from "./trace.ts";

/** Cut here, so that the messages stay valid JSON within an attribute's own limit. */
const MESSAGE_CHARS = 8000;

interface Placement extends Pick<DraftSpan, "span_id" | "parent_span_id" | "start"> {
  dataset: string;
  /** What an HTTP target's answer was priced at. */
  targetCost: number | null;
}

function textMessage(role: string, content: string): object {
  return { role, parts: [{ type: "text", content: clip(content, MESSAGE_CHARS) }] };
}

function messageAttributes({ protocol, request, reply }: Exchange, answer: string | undefined): Attributes {
  const input = readMessages(protocol, request.body).map(({ role, content }) => textMessage(role, content));
  const output = { ...textMessage("assistant", answer ?? ""), finish_reason: reply?.finish_reason };
  return toAttributes({
    "gen_ai.input.messages": input,
    "gen_ai.output.messages": answer === undefined ? undefined : [output],
  });
}

function callSpan(
  { exchange, role, attempt, delivery }: Attempt,
  placement: Placement,
): Omit<DraftSpan, "name" | "operation"> {
  const { span_id, parent_span_id, start } = placement;
  return {
    span_id,
    parent_span_id,
    role,
    start,
    duration_ms: exchange.duration_ms,
    cost_usd: null,
    error: exchange.failure?.message ?? null,
    attributes: toAttributes({
      "server.address": URL.parse(exchange.request.url)?.hostname || undefined,
      "http.response.status_code": exchange.response?.status,
      "error.type": exchange.failure?.reason,
      "plumbline.role": role,
      "plumbline.attempt": attempt,
      "plumbline.delivery": delivery,
    }),
  };
}

function chatSpan(attempt: Attempt, placement: Placement): DraftSpan {
  const { exchange, price } = attempt;
  const { provider, protocol, model, reply } = exchange;
  const span = callSpan(attempt, placement);
  const attributes = toAttributes({
    [GEN_AI.operation]: "chat",
    "gen_ai.provider.name": protocol === "bedrock" ? "aws.bedrock" : provider,
    "gen_ai.request.model": model,
    "gen_ai.response.finish_reasons": reply && [reply.provider_finish_reason ?? reply.finish_reason],
    ...usageAttributes(reply?.usage ?? null),
    ...messageAttributes(exchange, reply?.text),
    ...span.attributes,
  });
  return {
    ...span,
    name: `chat ${model}`,
    operation: "chat",
    cost_usd: reply && costOf(reply.usage, price),
    attributes,
  };
}

function answerAttributes({ usage, sources }: TargetAnswer): Attributes {
  const documents = sources.map(({ name, text }) => ({ id: name, content: text }));
  return toAttributes({
    "gen_ai.provider.name": usage?.provider,
    "gen_ai.response.model": usage?.model,
    [GEN_AI.documents]: documents.length > 0 ? documents : undefined,
    ...usageAttributes(usage ? usageOf(usage) : null),
  });
}

function agentSpans(attempt: Attempt, placement: Placement): DraftSpan[] {
  const { exchange } = attempt;
  const read = exchange.reply && !exchange.failure ? readTargetReply(exchange.reply.text) : null;
  const answer = read && "answer" in read ? read : undefined;
  const span = callSpan(attempt, placement);
  const call: DraftSpan = {
    ...span,
    name: `invoke_agent ${placement.dataset}`,
    operation: "invoke_agent",
    cost_usd: answer ? placement.targetCost : null,
    error: read && "failure" in read ? read.failure.message : span.error,
    attributes: {
      [GEN_AI.operation]: "invoke_agent",
      "gen_ai.agent.name": placement.dataset,
      ...(answer && answerAttributes(answer)),
      ...messageAttributes(exchange, answer?.answer),
      ...span.attributes,
    },
  };
  return answer ? [call, ...targetSpans(answer, call)] : [call];
}

/** The span of one call, then those of what an HTTP target did during it. */
export function attemptSpans(attempt: Attempt, placement: Placement): DraftSpan[] {
  return attempt.exchange.protocol === "http-target" ? agentSpans(attempt, placement) : [chatSpan(attempt, placement)];
}
