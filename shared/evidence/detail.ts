import { z } from "zod";
import { AssistantOutput } from "../assistant/output.ts";
import type { Dataset } from "../datasets/dataset.ts";
import { ResultView, viewOfResult } from "../history/result-view.ts";
import { Message, Section } from "../models/model.ts";
import { ExtractionOutput } from "../pipelines/extraction.ts";
import { findCase } from "../pipelines/index.ts";
import { readMessages } from "../providers/request.ts";
import type { Attempt } from "../runs/execution.ts";
import { RunView, viewOfRun } from "../runs/run.ts";
import { scoresOf } from "../scoring/coverage.ts";
import type { Result } from "../scoring/result.ts";
import type { Store } from "../store/store.ts";
import { AttemptBrief } from "./bundle.ts";
import { briefOf } from "./calls.ts";
import { agentLabelOf, currentResult, type Evidence, lastTargetAttempt, loadEvidence } from "./load.ts";
import { PlacedItem, placeItems } from "./places.ts";

const Conversation = z.object({
  messages: z.array(Message.extend({ sections: z.array(Section.omit({ message: true })).describe("In text order.") })),
  raw_reply: z.string().nullable().describe("The reply's text; for an error, the body of the response."),
});
type Conversation = z.infer<typeof Conversation>;

export const ExecutionDetail = Conversation.extend({
  kind: z.enum(["extraction", "assistant"]),
  agent_name: z.string(),
  result: ResultView,
  run: RunView,
  case: z.object({
    id: z.string(),
    title: z.string(),
    text: z.string().describe("As the execution saw it. If it has changed since, the result is stale."),
    input: z.unknown(),
    reference_answer: z.string().nullable(),
  }),
  items: z.array(PlacedItem),
  not_in_article: z.array(z.string()),
  parsed_items: z.array(z.unknown()).nullable().describe("An extractor's items, with all their fields."),
  output: AssistantOutput.nullable(),
  judge: Conversation.nullable(),
  attempts: z.array(AttemptBrief),
});
export type ExecutionDetail = z.infer<typeof ExecutionDetail>;

function conversationOf(attempt: Attempt | undefined): Conversation {
  if (!attempt) return { messages: [], raw_reply: null };
  const { protocol, request, reply, response } = attempt.exchange;
  const inOrder = attempt.sections.toSorted((a, b) => a.start - b.start);
  return {
    messages: readMessages(protocol, request.body).map((message, index) => ({
      ...message,
      sections: inOrder.flatMap(({ message: owner, ...section }) => (owner === index ? [section] : [])),
    })),
    raw_reply: reply?.text ?? response?.body ?? null,
  };
}

/** Where today's labels and the model's items stand in the text that the model saw. */
export function placesOf({ subject }: Evidence, dataset: Dataset, result: Result): PlacedItem[] {
  const labels = findCase(dataset, result.case_id);
  if (dataset.kind !== "extraction" || !labels || !("expected_count" in labels)) return [];
  const scores = scoresOf(result);
  return placeItems(dataset.extractor, subject.text, labels, scores?.kind === "extraction" ? scores : null);
}

/** An HTTP target reports what it spent inside its answer, so that is known only of the call that was read. */
function briefsOf({ attempts, execution: { target } }: Evidence): AttemptBrief[] {
  const answered = lastTargetAttempt(attempts);
  return attempts.map((attempt) => ({
    ...briefOf(attempt),
    ...(attempt === answered && target && { usage: target.usage, list_cost_usd: target.list_cost_usd }),
  }));
}

export async function getExecutionDetail(store: Store, executionId: number): Promise<ExecutionDetail> {
  const evidence = await loadEvidence(store, executionId);
  const { run, execution, subject, attempts } = evidence;
  const { dataset, result } = await currentResult(store, evidence);
  const view = viewOfResult(dataset, result);
  const question = "checks" in subject.case ? subject.case : undefined;
  const judging = attempts.findLast(({ role }) => role === "judge");
  return {
    kind: dataset.kind,
    agent_name: agentLabelOf(evidence.dataset),
    result: view,
    run: viewOfRun(run),
    case: {
      id: subject.case.id,
      title: subject.case.title,
      text: subject.text,
      input: question?.input ?? null,
      reference_answer: question?.reference_answer ?? null,
    },
    items: placesOf(evidence, dataset, result),
    not_in_article: view.not_in_article ?? [],
    parsed_items: ExtractionOutput.safeParse(execution.output).data?.items ?? null,
    output: AssistantOutput.safeParse(execution.output).data ?? null,
    ...conversationOf(lastTargetAttempt(attempts)),
    judge: judging ? conversationOf(judging) : null,
    attempts: briefsOf(evidence),
  };
}
