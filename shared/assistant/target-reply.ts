import { z } from "zod";
import { describeIssue } from "../errors.ts";
import { parseExactJson } from "../extraction/exact-json.ts";
import { isJsonObject, type JsonValue, parseJson } from "../extraction/json.ts";
import { MAX_NESTING } from "../extraction/json-blocks.ts";
import type { Failure } from "../scoring/failure.ts";
import { clip, oneLine, textOf } from "./excerpt.ts";

const MAX_LIST_LENGTH = 2000;
const MAX_EPOCH_MS = 1e13;

/** Many languages write an absent field as null, so every optional field takes both. */
function listOf<Entry extends z.ZodType>(entry: Entry): z.ZodType<z.output<Entry>[]> {
  return z
    .array(entry)
    .max(MAX_LIST_LENGTH)
    .nullish()
    .transform((entries) => entries ?? []);
}

const Name = z.string().min(1).max(500);
const Count = z.int().nonnegative().nullish();

/** A message, an error object or `true`. */
const ErrorText = z
  .unknown()
  .transform((error) => (error ? textOf(error) : undefined))
  .optional();

/** OpenAI hands arguments over as JSON text. */
function readArguments(value: unknown): unknown {
  const parsed = typeof value === "string" ? parseExactJson(value) : undefined;
  return parsed === undefined || isTooDeep(parsed) ? value : parsed;
}

const ToolCall = z.object({
  name: Name,
  arguments: z.unknown().transform(readArguments).optional(),
  result: z.unknown().optional(),
  error: ErrorText,
});
export type ToolCall = z.infer<typeof ToolCall>;

const Source = z.union(
  [
    z.string().transform((name) => ({ name, text: undefined })),
    z.record(z.string(), z.unknown()).transform(readSource),
  ],
  "expected text, or an object such as {url, title, text}",
);

function readSource({ text, content, ...fields }: Record<string, unknown>): { name: string; text?: string } {
  const name = Object.values(fields).filter((value) => typeof value === "string");
  return { name: name.join(" "), text: textOf(text ?? content ?? "") || undefined };
}

const Time = z.union(
  [z.number().min(0).max(MAX_EPOCH_MS), z.iso.datetime({ offset: true }).transform(Date.parse)],
  "expected epoch milliseconds, or an ISO time with its zone",
);

const TargetSpan = z.object({
  name: Name,
  span_id: z.string().nullish(),
  parent_span_id: z.string().nullish(),
  start_time: Time.nullish(),
  end_time: Time.nullish(),
  duration_ms: z.number().min(0).max(MAX_EPOCH_MS).nullish(),
  attributes: z
    .record(z.string(), z.unknown())
    .nullish()
    .transform((attributes) => attributes ?? {}),
  error: ErrorText,
});
export type TargetSpan = z.infer<typeof TargetSpan>;

const InputDetails = z.object({ cached_tokens: Count, cache_write_tokens: Count }).nullish();
const OutputDetails = z.object({ reasoning_tokens: Count }).nullish();

/** Beside our own fields are OpenAI's and Anthropic's, so that a target can pass their usage object on as it is. */
const TargetUsage = z.object({
  input_tokens: Count,
  output_tokens: Count,
  prompt_tokens: Count,
  completion_tokens: Count,
  cache_read_tokens: Count,
  cache_write_tokens: Count,
  reasoning_tokens: Count,
  prompt_tokens_details: InputDetails,
  input_tokens_details: InputDetails,
  completion_tokens_details: OutputDetails,
  output_tokens_details: OutputDetails,
  cache_read_input_tokens: Count,
  cache_creation_input_tokens: Count,
  cost_usd: z.number().nonnegative().nullish(),
  provider: z.string().nullish(),
  model: z.string().nullish(),
});
export type TargetUsage = z.infer<typeof TargetUsage>;

const TargetAnswer = z.object({
  answer: z.string(),
  tool_calls: listOf(ToolCall),
  sources: listOf(Source),
  checks: listOf(z.object({ name: Name, passed: z.boolean(), hint: z.string().nullish() })),
  // Exporters list spans as they end.
  spans: listOf(TargetSpan).transform((spans) => spans.toSorted((a, b) => (a.start_time ?? 0) - (b.start_time ?? 0))),
  usage: TargetUsage.nullish(),
});
export type TargetAnswer = z.infer<typeof TargetAnswer>;

const TargetSkip = z.object({ skipped: z.string() });
const SaysSkipped = z.object({ skipped: z.unknown().refine(Boolean) });

function isTooDeep(value: JsonValue, depth = 0): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth >= MAX_NESTING || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}

/** The tool that a span ran, by its attributes or by the conventional name `execute_tool <tool>`. */
export function toolOfSpan({ name, attributes }: Pick<TargetSpan, "name" | "attributes">): string | undefined {
  const [first, ...rest] = name.split(" ");
  if ((attributes["gen_ai.operation.name"] ?? first) !== "execute_tool") return undefined;
  return textOf(attributes["gen_ai.tool.name"] ?? (first === "execute_tool" ? rest.join(" ") : name));
}

/** A target that reports its tool calls only as spans must not pass for one that made none. */
function toolCallsOf({ tool_calls, spans }: TargetAnswer): ToolCall[] {
  if (tool_calls.length > 0) return tool_calls;
  return spans.flatMap((span) => {
    const name = toolOfSpan(span);
    if (name === undefined) return [];
    const { "gen_ai.tool.call.arguments": given, "gen_ai.tool.call.result": result } = span.attributes;
    return { name, arguments: readArguments(given), result, error: span.error };
  });
}

/** Tool calls and span attributes may hold ids, so they come from `exact`. Costs and times must stay numbers. */
function restoreDigits(json: JsonValue, exact: JsonValue | undefined): unknown {
  if (!isJsonObject(json) || !isJsonObject(exact)) return json;
  const exactSpans = Array.isArray(exact.spans) ? exact.spans : [];
  const spans = Array.isArray(json.spans)
    ? json.spans.map((span, index) => {
        const exactSpan = exactSpans[index];
        return isJsonObject(span) && isJsonObject(exactSpan) ? { ...span, attributes: exactSpan.attributes } : span;
      })
    : json.spans;
  return { ...json, tool_calls: exact.tool_calls, spans };
}

function broken(fault: string): { failure: Failure } {
  return { failure: { reason: "unparseable", message: `The target's reply breaks the protocol: ${fault}` } };
}

export function readTargetReply(body: string): TargetAnswer | { skipped: string } | { failure: Failure } {
  const json = parseJson(body);
  if (json === undefined) return broken(`it is not JSON; send {"answer": "..."}, not ${oneLine(clip(body, 80))}`);
  if (isTooDeep(json)) return broken(`it is nested more than ${MAX_NESTING} deep`);
  const parsed = (SaysSkipped.safeParse(json).success ? TargetSkip : TargetAnswer).safeParse(
    restoreDigits(json, parseExactJson(body)),
  );
  if (!parsed.success) return broken(describeIssue(parsed.error));
  return "skipped" in parsed.data ? parsed.data : { ...parsed.data, tool_calls: toolCallsOf(parsed.data) };
}
