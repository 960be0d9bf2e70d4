import { readGrade } from "../assistant/judge.ts";
import { AssistantOutput } from "../assistant/output.ts";
import { readTargetReply } from "../assistant/target-reply.ts";
import { toOutput } from "../assistant/to-output.ts";
import type { Attempt } from "../runs/execution.ts";
import { REDACTED } from "../secrets/detect.ts";

/**
 * Derives an output's clipped fields again from replies that were scrubbed only after they were stored. Scrubbing changes
 * a text's length, so the stored fields end elsewhere than the replies now imply, and a bundle would not verify.
 */
export function reclipOutput(stored: unknown, attempts: Attempt[]): unknown {
  const [target, judge] = ["target", "judge"].map((role) => attempts.findLast((each) => each.role === role)?.exchange);
  const [answerText, gradeText] = [target?.reply?.text ?? "", judge?.reply?.text ?? ""];
  if (!answerText.includes(REDACTED) && !gradeText.includes(REDACTED)) return stored;
  const output = AssistantOutput.safeParse(stored).data;
  if (!output) return stored;

  const reply = target?.protocol === "http-target" ? readTargetReply(answerText) : undefined;
  const read = reply && "answer" in reply ? toOutput(reply, true) : undefined;
  const fresh = read && "output" in read ? read.output : output;
  const grade = readGrade(gradeText, fresh);
  const isSameScore = grade.score !== null && grade.score === output.grade?.score;
  return { ...output, tool_calls: fresh.tool_calls, checks: fresh.checks, ...(isSameScore && { grade }) };
}
