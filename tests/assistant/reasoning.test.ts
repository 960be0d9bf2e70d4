import * as fc from "fast-check";
import { expect, test } from "vitest";
import { assembleJudgePrompt } from "../../shared/assistant/judge.ts";
import { scoreAnswer } from "../../shared/assistant/score.ts";
import { toOutput } from "../../shared/assistant/to-output.ts";
import { parseExtractionReply } from "../../shared/extraction/reply.ts";
import { custom } from "../extraction/extractors.ts";
import { runCheck } from "./run-check.ts";

const NO_LISTS = { tool_calls: [], sources: [], checks: [] };
const readReply = (answer: string) => toOutput({ answer, ...NO_LISTS, spans: [] }, false);

/** `#` stands for the reasoning, and `@` for the answer. */
const LAYOUTS = [
  "<think>#</think> @",
  '\n<Thinking by="a">\n#\n</THINKING >\n\n@',
  "<analysis>#</analysis><reasoning>#</reasoning>@",
  "#\n</think>\n@",
  "# </think> @",
  "<think>#<think>#</think>#</think>@",
  "<think>I end with `</think>`. ``` #</think>@",
  "[THINK]#[/THINK]@",
  "◁think▷#◁/think▷@",
  "<|begin_of_thought|>#<|end_of_thought|>@",
  "@\n<think>#</think>",
  "@\n<think>\n#",
  "<|channel|>analysis<|message|>#<|end|><|start|>assistant<|channel|>final<|message|>@<|return|>",
  "analysis#assistantfinal@",
];

test.each(LAYOUTS)("only the answer in %j is stored", (layout) => {
  const reply = layout.replaceAll("#", "Perhaps 30 days? No.").replace("@", "14 days");
  expect(readReply(reply).output.answer).toBe("14 days");
});

test.each(LAYOUTS)("extraction reads only the answer in %j", (layout) => {
  const reply = layout.replaceAll("#", 'Try\n{"drugs": ["draft"]}\n').replace("@", 'So {"drugs": ["final"]} it is');
  expect(parseExtractionReply(reply, custom())).toEqual({ items: ["final"] });
});

test.each([
  ["I will check.<think>Perhaps 30</think> 14 days", "I will check. 14 days"],
  ["It takes <think>30 days? No.</think>14 days", "It takes 14 days"],
  ["Let me look that up:\n\n<think>\nPerhaps 30 days? No.\n</think>\n\n14 days", "Let me look that up:\n\n\n\n14 days"],
  ["Assistant: <think>Perhaps 30 days? No.</think> 14 days", "Assistant:  14 days"],
  ["Assistant: <think>\n\n</think>14 days", "Assistant: 14 days"],
  ["<think> are they 30 days? No.</think> 14 days", "14 days"],
  ["<think> are they 30 days? The answer is </think> 14 days", "14 days"],
  ["<think>, so 30 days? No.</think> 14 days", "14 days"],
  ["It takes <think>maybe thirty days</think>14 days", "It takes 14 days"],
  ["The answer is <think>30 days? No.</think>: 14 days", "The answer is : 14 days"],
  ["It looks like <thinking> 30 days? No.</thinking>14 days", "It looks like 14 days"],
  ["Use the <think> tag.\n<think>30 days?</think>14 days", "Use the <think> tag.\n14 days"],
  ["<think>a</think>Use `<think>` here.", "Use `<think>` here."],
])("the answer in %j is %j", (reply, expected) => expect(readReply(reply).output.answer).toBe(expected));

test.each([
  "Strip `<think>` and `</think>` first.",
  "Example:\n```\n<think>\na\n</think>\n```\nDone.",
  "The format is:\n<think>\nreasoning\n</think>\nanswer",
  "It writes <think>...</think> before it answers.",
  "It opens with <think>. Then it reasons. It closes with </think>.",
  "Use the <think> and </think> tags.",
  "Put it between <think> and </think> before you answer.",
  "Wrap it in <think>any notes</think> tags.",
  "Write <think>your reasoning here</think> first.",
  'It wrote "<think>Why?</think>" once.',
  'It opens with "<think>" and closes with "</think>".',
  "<think> opens the reasoning and </think> closes it.",
  "Models emit <think> first. Example:\n```\n<think>\na\n</think>\n```",
  "Split the reply at the </think> tag.",
  'Search for "</think>" and cut.',
  "<think> is a tag that some models write.",
  "<think>...</think> marks the reasoning.",
  "Tags\n1. <think> - for reasoning\n2. <answer> - for the result",
  "Summary first.\n<analysis>\nSales rose.\n</analysis>\nDone.",
  '{"template": "Hello. <think>Why?</think>"}',
  "[Think](https://a.example) is a magazine.",
  "  No tag at all.\n",
])("%j keeps its text", (reply) => expect(readReply(reply).output.answer).toBe(reply));

test.each([
  "<think>30 days</think>\n",
  " <think> It is 30 days.",
  "30 days.</think>",
  "<|channel|>analysis<|message|>30 days",
])("%j fails as empty", (reply) => expect(readReply(reply).failure?.reason).toBe("empty"));

test("a stored answer is checked and judged without its reasoning, and loses a grade that included it", () => {
  const output = { answer: "<think>Perhaps 30 days? No.</think> 14 days", ...NO_LISTS };
  expect(runCheck({ answer_contains: "30 days" }, output).passed).toBe(false);
  expect(runCheck({ answer_lacks: "30 days" }, output).passed).toBe(true);
  expect(JSON.parse(assembleJudgePrompt("How long?", {}, output).messages[1].content).answer).toBe("14 days");
  const scores = scoreAnswer(
    { checks: [] },
    { ...output, grade: { score: 1, explanation: "Right." }, spend: null },
    true,
  );
  expect(scores).toMatchObject({ grading: "ungraded", answer_quality: null });
  expect(scores.answer_quality_explanation).toContain("reasoning");
});

test("a stored answer that is only reasoning passes no check", () => {
  expect(runCheck({ answer_lacks: "secret" }, { answer: "<think>Hmm.</think>" }).passed).toBe(false);
});

test("a new answer keeps its grade, whatever tags its reply had", async () => {
  const unit = fc.constantFrom(
    "<think>",
    "</think>",
    "<analysis>",
    "</analysis>",
    "`",
    "\n",
    "A. ",
    "the ",
    " tag",
    "1",
  );
  await fc.assert(
    fc.property(fc.string({ unit, maxLength: 20, size: "max" }), (reply) => {
      const { output } = readReply(reply);
      const grade = { score: 1, explanation: "Right." };
      return !output || scoreAnswer({ checks: [] }, { ...output, grade, spend: null }, true).answer_quality === 1;
    }),
    { seed: 1, numRuns: 1000 },
  );
});
