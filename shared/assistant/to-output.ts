import type { Failure } from "../scoring/failure.ts";
import { foldCharacters } from "../text/characters.ts";
import { removeReasoning } from "../text/reasoning.ts";
import { clip, textOf } from "./excerpt.ts";
import type { AssistantOutput } from "./output.ts";
import type { TargetAnswer } from "./target-reply.ts";

const MAX_OUTPUT_CHARS = 1_000_000;
const NOTE_CHARS = 500;
const EVIDENCE_CHARS = 48_000;

/** Short pieces stay whole, and long ones share what room is left. */
function evidenceOf({ tool_calls, sources }: TargetAnswer): AssistantOutput["evidence"] {
  const pieces = [
    ...tool_calls.map(({ name, result }) => ({ from: name, text: textOf(result ?? "") })),
    ...sources.map(({ name, text = "" }) => ({ from: clip(name, NOTE_CHARS), text })),
  ].filter(({ text }) => text !== "");
  let room = EVIDENCE_CHARS;
  for (const [index, piece] of pieces.toSorted((a, b) => a.text.length - b.text.length).entries()) {
    piece.text = clip(piece.text, Math.floor(room / (pieces.length - index)));
    room -= piece.text.length;
  }
  return pieces;
}

export function isEmptyOutput({ answer, tool_calls, checks }: AssistantOutput): boolean {
  return foldCharacters(answer).trim() === "" && tool_calls.length + checks.length === 0;
}

/** What checks read is kept whole, so that a changed check scores stored output as it would a fresh reply. */
export function toOutput(reply: TargetAnswer, isJudged: boolean): { output: AssistantOutput } | { failure: Failure } {
  const output: AssistantOutput = {
    answer: removeReasoning(reply.answer),
    tool_calls: reply.tool_calls.map(({ name, arguments: given, error }) => ({
      name,
      ...(given !== undefined && { arguments: given }),
      ...(error && { error: clip(error, NOTE_CHARS) }),
    })),
    sources: reply.sources.map(({ name }) => name),
    checks: reply.checks.map(({ name, passed, hint }) => ({
      name,
      passed,
      hint: passed ? null : clip(hint || "The target reports that this check failed", NOTE_CHARS),
    })),
  };
  if (isEmptyOutput(output)) {
    const fault = reply.answer.trim() === "" ? "answer is empty" : "reply has reasoning but no answer";
    return { failure: { reason: "empty", message: `The target's ${fault}, and it called no tool` } };
  }
  if (JSON.stringify(output).length > MAX_OUTPUT_CHARS) {
    const message = `The answer, tool arguments and sources pass the limit of ${MAX_OUTPUT_CHARS} characters`;
    return { failure: { reason: "too_long", message } };
  }
  return { output: isJudged ? { ...output, evidence: evidenceOf(reply) } : output };
}
