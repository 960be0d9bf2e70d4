import manifest from "../../package.json" with { type: "json" };
import { readGrade } from "../assistant/judge.ts";
import { AssistantOutput } from "../assistant/output.ts";
import { readTargetReply } from "../assistant/target-reply.ts";
import { toOutput } from "../assistant/to-output.ts";
import { parseExtractionReply } from "../extraction/reply.ts";
import { sha256 } from "../hash.ts";
import { pipelineOf } from "../pipelines/index.ts";
import type { Subject } from "../pipelines/pipeline.ts";
import { type Bundle, ScoreFields } from "./bundle.ts";
import type { Call } from "./calls.ts";
import { canonicalJson, differingFields } from "./canonical.ts";
import { inputsOf } from "./inputs.ts";
import { scoreFieldsOf } from "./score-fields.ts";

export function subjectOfBundle({ dataset_snapshot, inputs }: Bundle): Subject | undefined {
  const [entry] = dataset_snapshot.cases;
  const text = inputs.find(({ name }) => name === "article_text")?.text;
  return entry && typeof text === "string" ? { case: entry, text } : undefined;
}

/** In the form that the scorer takes. */
export function outputOfBundle({ extraction_context, assistant_context }: Bundle): unknown {
  const items = extraction_context?.parsed_result?.items;
  return items ? { items } : (assistant_context?.output ?? null);
}

function inputFaults(bundle: Bundle, { case: entry, text }: Subject, target: Call | undefined): string[] {
  const messages = target?.request?.messages ?? [];
  const block = target?.request?.sections.find(({ name }) => name === "content_block");
  const wasSent = block
    ? messages[block.message]?.content.slice(block.start, block.end) === text
    : !target || messages.some(({ content }) => content.includes(text));
  const isAsListed = canonicalJson(inputsOf(text, messages)) === canonicalJson(bundle.inputs);
  return [
    ...(wasSent && sha256(text) === entry.text_sha256 ? [] : ["inputs: article_text is not the text that was sent"]),
    ...(isAsListed ? [] : ["inputs: a text, hash or length differs from what was sent"]),
  ];
}

function readAnswer(target: Call, judge: Call | undefined, stored: unknown): unknown {
  const text = target.response?.text_output ?? "";
  const plain = { answer: text, tool_calls: [], sources: [], checks: [], spans: [] };
  const reply = target.request?.protocol === "http-target" ? readTargetReply(text) : plain;
  const read = "answer" in reply ? toOutput(reply, target.request?.protocol === "http-target") : reply;
  if (!("output" in read)) return null;
  const { evidence: _seen, ...output } = read.output;
  const { grade } = AssistantOutput.safeParse(stored).data ?? {};
  const isGraded = typeof grade?.score === "number";
  return { ...output, grade: isGraded ? readGrade(judge?.response?.text_output ?? "", read.output) : grade };
}

function readOutput(bundle: Bundle, target: Call, judge: Call | undefined): unknown {
  const { dataset_snapshot: dataset, config_snapshot } = bundle;
  if (dataset.kind === "assistant") return readAnswer(target, judge, outputOfBundle(bundle));
  const example = config_snapshot.agent_prompts[dataset.extractor.agent]?.json_example;
  return parseExtractionReply(target.response?.text_output ?? "", dataset.extractor, example);
}

function scoreFaults(bundle: Bundle, subject: Subject, output: unknown): string[] {
  const { dataset_snapshot: dataset, workflow, execution_context } = bundle;
  const scores = output === null ? null : pipelineOf(dataset).score(dataset, subject, output, execution_context.target);
  const fields = differingFields(scoreFieldsOf(subject.case, scores), ScoreFields.parse(workflow));
  return fields.map((field) => `workflow.${field}: does not follow from the reply and the labels`);
}

/** Follows the case through the calls to the scores, and names each readable field that disagrees. */
export function outcomeFaults(bundle: Bundle, calls: Call[]): string[] {
  const subject = subjectOfBundle(bundle);
  if (!subject) return ["inputs: the case or its text is missing"];
  const [target, judge] = ["target", "judge"].map((wanted) => calls.findLast(({ role }) => role === wanted));
  const faults = inputFaults(bundle, subject, target);
  // Another release may read or score the same reply differently.
  if (bundle.workflow.versions.app_version !== manifest.version) return faults;
  if (bundle.workflow.evaluation_status !== "completed") return [...faults, ...scoreFaults(bundle, subject, null)];

  const output = outputOfBundle(bundle);
  const parsed = bundle.extraction_context?.parsed_result;
  const isFromReply = target && output && canonicalJson(readOutput(bundle, target, judge)) === canonicalJson(output);
  if (isFromReply && parsed?.count === parsed?.items.length)
    return [...faults, ...scoreFaults(bundle, subject, output)];
  return [...faults, `${bundle.dataset_snapshot.kind}_context: is not what the reply says`];
}
