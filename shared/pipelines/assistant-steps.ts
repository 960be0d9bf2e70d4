import { assembleJudgePrompt, readGrade, ungraded } from "../assistant/judge.ts";
import { AssistantOutput } from "../assistant/output.ts";
import { assembleAnswerPrompt } from "../assistant/prompt.ts";
import { removeStoredReasoning } from "../assistant/stored-output.ts";
import { readTargetReply } from "../assistant/target-reply.ts";
import { spendOf } from "../assistant/target-spend.ts";
import { toOutput } from "../assistant/to-output.ts";
import type { AssistantCase, AssistantDataset, HttpTarget } from "../datasets/dataset.ts";
import { BadInputError } from "../errors.ts";
import { estimateTokens, type ModelChoice } from "../models/model.ts";
import { type Endpoint, resolveEndpoint, resolveHttpTarget } from "../providers/endpoint.ts";
import { JSON_HEADERS } from "../providers/protocols/protocol.ts";
import { removeReasoning } from "../text/reasoning.ts";
import { newTraceparent } from "../traces/traceparent.ts";
import { prepareModelCall, requireAgent } from "./model-call.ts";
import type { Step, StepContext } from "./pipeline.ts";

function resolveLanguageModel(choice: ModelChoice, { models, env }: StepContext, refusal: string): Endpoint {
  if (models.providers[choice.provider]?.protocol === "builtin") throw new BadInputError(refusal);
  return resolveEndpoint(choice, models, env);
}

/** Removing reasoning can join the parts of a secret, which the reply's own scrubbing saw apart. */
function scrubJoinedAnswer(answer: string, { credentials }: Endpoint): string {
  const joined = removeReasoning(answer);
  const scrubbed = joined === answer ? joined : credentials.scrub(joined);
  return scrubbed === joined ? answer : scrubbed;
}

export function httpStep(target: HttpTarget, dataset: AssistantDataset, context: StepContext): Step<AssistantCase> {
  const endpoint = resolveHttpTarget(target, context.env);
  const { revision, model, prompt_overrides } = context.config.http_target ?? {};
  return {
    endpoint,
    prepare({ case: { id, input }, text }) {
      const body = JSON.stringify({ case_id: id, prompt: text, input, model, prompt_overrides });
      return {
        request: { url: endpoint.url, headers: { ...JSON_HEADERS, traceparent: newTraceparent() }, body },
        sections: [],
        inputTokens: estimateTokens(body.length),
        maxOutputTokens: 0,
        reuseScope: revision,
      };
    },
    read({ failure, reply }) {
      if (failure) return { failure };
      const read = readTargetReply(reply?.text ?? "");
      if (!("answer" in read)) return read;
      const outcome = toOutput(
        { ...read, answer: scrubJoinedAnswer(read.answer, endpoint) },
        dataset.judge !== undefined,
      );
      return read.usage ? { ...outcome, spend: spendOf(read.usage, context.models) } : outcome;
    },
  };
}

export function modelStep(agentName: string, { name }: AssistantDataset, context: StepContext): Step<AssistantCase> {
  const agent = requireAgent(context.config, agentName);
  const fix = `choose a model with --provider, or for ${agentName} in agents.yaml`;
  const endpoint = resolveLanguageModel(agent, context, `${name}: builtin only extracts, and cannot answer; ${fix}`);
  return {
    endpoint,
    prepare({ case: { input }, text }) {
      const prompt = assembleAnswerPrompt(agent.prompt, text, input);
      return prepareModelCall(endpoint, { prompt, parameters: agent.parameters, dataset: name });
    },
    read({ failure, reply }) {
      if (failure) return { failure };
      const answer = scrubJoinedAnswer(reply?.text ?? "", endpoint);
      return toOutput({ answer, tool_calls: [], sources: [], checks: [], spans: [] }, false);
    },
  };
}

export function judgeStep(judge: ModelChoice, { name }: AssistantDataset, context: StepContext): Step<AssistantCase> {
  const fix = `set judge.provider in datasets/${name}.yaml to a model's provider, or remove the judge`;
  const endpoint = resolveLanguageModel(judge, context, `${name}: builtin only extracts, and cannot judge; ${fix}`);
  const parameters = { temperature: 0, ...judge.parameters };
  return {
    endpoint,
    prepare({ case: entry, text }, output) {
      const prompt = assembleJudgePrompt(text, entry, AssistantOutput.parse(output));
      return prepareModelCall(endpoint, { prompt, parameters, dataset: name });
    },
    read({ failure, reply }, output) {
      const judged = removeStoredReasoning(AssistantOutput.parse(output));
      const grade = failure ? ungraded(`The judge failed: ${failure.message}`) : readGrade(reply?.text ?? "", judged);
      const { evidence: _seen, ...kept } = judged;
      return { output: { ...kept, grade }, warnings: grade.score === null ? [grade.explanation] : [] };
    },
  };
}
