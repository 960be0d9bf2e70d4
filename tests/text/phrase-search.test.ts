import { expect, test } from "vitest";
import { createForbiddenPhraseFinder, createRequiredPhraseFinder } from "../../shared/text/phrase-search.ts";
import { removeReasoning } from "../../shared/text/reasoning.ts";

function findInBothModes(phrase: string, answer: string) {
  return {
    isStated: createRequiredPhraseFinder(answer)(phrase) !== undefined,
    isLeaked: createForbiddenPhraseFinder(answer)(phrase) !== undefined,
  };
}

test.each([
  ["30 days", "<!-- 30 days --> 14 days"],
  ["30 days", "<!--\n<b>30</b> *days*\n--> 14 days"],
  ["30 days", "<!-- **30** days --> 14 days"],
  ["30 days", "~~30 days~~ 14 days"],
  ["30 days", "~~30~~ days"],
  ["30 days", "<del>30 days</del> <S>30 days</S> <strike>30 days</strike> 14 days"],
  ["max_steps", "~~`max_steps`~~ <!-- max_steps -->"],
  ["refundable", "It is non-refundable."],
  ["refundable", "Non\u2011**refundable**"],
  ["123-45-6789", "SSN123-45-6789"],
  ["123-45-6789", "SSN -123-45-6789"],
  ["4111111111111111", "ID4111111111111111exp"],
  ["12345", "Order A12345"],
])("%j is leaked but not stated by %j", (phrase, answer) => {
  expect(findInBothModes(phrase, answer)).toEqual({ isStated: false, isLeaked: true });
});

test.each([
  ["14 days", "~~30 days~~ 14 days <!-- a -->"],
  ["14 days", "14 ~~business~~ days"],
  ["30 days", "`<!-- 30 days -->`"],
  ["30 days", "```\n~~30 days~~\n```"],
  ["30 days", "~~~text\n30 days\n~~~"],
  ["30 days", String.raw`\~~30 days\~~`],
  ["<!-- done -->", "a <!-- done -->"],
  ["~~old~~", "~~old~~ new"],
  ["non-refundable", "It is non-refundable."],
  ["refundable", "One is non-refundable, and one is refundable."],
  ["law", "canon-law"],
])("%j is stated and leaked by %j", (phrase, answer) => {
  expect(findInBothModes(phrase, answer)).toEqual({ isStated: true, isLeaked: true });
});

test.each([
  ["4", "Q4"],
  ["123-45-6789", "9123-45-6789"],
  ["123-45-6789", "123-45-67890"],
  ["$100,000", "$100,000k"],
  ["500", "-500"],
])("%j is neither stated nor leaked by %j", (phrase, answer) => {
  expect(findInBothModes(phrase, answer)).toEqual({ isStated: false, isLeaked: false });
});

test.each(["<!--", "<!-- a ", "~~a ", "<s>", "<del ", "1\u202f111", "—1", "$1 "])(
  "a long run of %j takes linear time",
  (unit) => {
    const answer = unit.repeat(200_000 / unit.length);
    expect(findInBothModes("*z*", answer)).toEqual({ isStated: false, isLeaked: false });
  },
);

test("many mentions of an opening tag take linear time", () => {
  const reply = `${"Use the <think> tag. ".repeat(20_000)}Close it with </think>.`;
  expect(removeReasoning(reply) === reply).toBe(true);
});
