import { JUDGE_INSTRUCTIONS } from "../assistant/judge.ts";
import { AssistantOutput } from "../assistant/output.ts";
import { scoreAnswer } from "../assistant/score.ts";
import type { AssistantDataset } from "../datasets/dataset.ts";
import { httpStep, judgeStep, modelStep } from "./assistant-steps.ts";
import type { Pipeline } from "./pipeline.ts";

const SCORER_VERSION = 2;

export const assistantPipeline: Pipeline<AssistantDataset> = {
  steps(dataset, context) {
    const { target, judge } = dataset;
    return {
      target: target.type === "http" ? httpStep(target, dataset, context) : modelStep(target.agent, dataset, context),
      judge: judge && judgeStep(judge, dataset, context),
    };
  },

  score({ judge }, subject, output, spend) {
    return scoreAnswer(subject.case, { ...AssistantOutput.parse(output), spend }, judge !== undefined);
  },

  input({ judge }, { text_sha256, input, reference_answer }) {
    return { text_sha256, input, judging: judge && { judge, reference_answer, instructions: JUDGE_INSTRUCTIONS } };
  },

  labels(_dataset, { checks, max_tool_errors }) {
    return { scorer: SCORER_VERSION, checks, max_tool_errors };
  },
};
