import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readGrade } from "../../shared/assistant/judge.ts";
import { readTargetReply } from "../../shared/assistant/target-reply.ts";
import { toOutput } from "../../shared/assistant/to-output.ts";
import { identify } from "../../shared/extraction/identity.ts";
import { parseExtractionReply } from "../../shared/extraction/reply.ts";
import { custom } from "../extraction/extractors.ts";
import { runCheck } from "./run-check.ts";

const ID = "1234567890123456789";
const OTHER_ID = "1234567890123456788";
const ROUNDED_ID = 1234567890123456800;

/** `#` stands for the id. */
const REPLY_FIELDS = [
  '"tool_calls": [{"name": "refund", "arguments": {"id": #}}]',
  '"tool_calls": [{"name": "refund", "arguments": {"id": "#"}}]',
  '"tool_calls": [{"name": "refund", "arguments": "{\\"id\\": #}"}]',
  '"spans": [{"name": "execute_tool refund", "attributes": {"gen_ai.tool.call.arguments": {"id": #}}}]',
  '"spans": [{"name": "execute_tool refund", "attributes": {"gen_ai.tool.call.arguments": "{\\"id\\": #}"}}]',
];

function isCalledWith(expectedId: unknown, field: string, actualId: unknown): boolean {
  const { output } = toOutput(readTargetReply(`{"answer": "Done.", ${field.replace("#", `${actualId}`)}}`), false);
  return runCheck({ tool_called: "refund", arguments: { id: expectedId } }, JSON.parse(JSON.stringify(output))).passed;
}

test.each(REPLY_FIELDS)("every digit of an id counts in %s", (field) => {
  expect(isCalledWith(ID, field, ID)).toBe(true);
  expect(isCalledWith(ID, field, OTHER_ID)).toBe(false);
  expect(isCalledWith(ROUNDED_ID, field, ID)).toBe(false);
  expect(isCalledWith(`${ROUNDED_ID}`, field, ROUNDED_ID)).toBe(true);
});

test("any integer past 2^53 matches its own digits and not the next integer's", async () => {
  const ids = fc.oneof(fc.bigInt(2n ** 53n, 2n ** 54n), fc.bigInt(2n ** 54n, 10n ** 30n));
  await fc.assert(
    fc.property(
      ids,
      fc.constantFrom(...REPLY_FIELDS),
      (id, field) => isCalledWith(`${id}`, field, id) && !isCalledWith(`${id}`, field, id + 1n),
    ),
    { seed: 1 },
  );
});

test("a cost, a duration or a grade with many decimals is still a number", () => {
  const long = "0.12345678901234567891";
  const reply = readTargetReply(
    `{"answer": "a", "usage": {"cost_usd": ${long}}, "spans": [{"name": "a", "duration_ms": ${long}}]}`,
  );
  expect([reply.usage.cost_usd, reply.spans[0].duration_ms]).toEqual([Number(long), Number(long)]);
  expect(readGrade(`{"score": ${long}}`, { answer: "a", sources: [] }).score).toBe(Number(long));
});

test("an extracted item keeps its digits", () => {
  const extractor = custom();
  const { items } = parseExtractionReply(`{"drugs": [{"value": ${ID}}, ${OTHER_ID}, 1${"0".repeat(21)}]}`, extractor);
  expect(items.map((item) => identify(extractor, item).name)).toEqual([ID, OTHER_ID, `1${"0".repeat(21)}`]);
});

test.each([
  [{ const: ID }, ID, true],
  [{ const: ID }, OTHER_ID, false],
  [{ const: ROUNDED_ID }, ID, false],
  [{ const: "7" }, "7", false],
  [{ type: "string" }, ID, false],
  [{ properties: { "a/b": { type: "integer", enum: [1, ID] } } }, `{"a/b": ${ID}}`, true],
  [{ items: { $ref: "#/$defs/id" }, $defs: { id: { enum: [ID] } } }, `[${ID}, ${OTHER_ID}]`, false],
  [{ items: { anyOf: [{ const: ID }, { type: "array", $ref: "#" }] } }, `[[[${ID}]]]`, true],
  [{ const: { id: ID } }, `{"id": ${ID}}`, true],
  [{ const: { id: ID } }, `{"id": ${ID}, "extra": 1}`, false],
  [{ propertyNames: { enum: ["id"] } }, `{"id": ${ID}}`, true],
  [{ uniqueItems: true }, `[${ID}, ${OTHER_ID}]`, true],
  [{ uniqueItems: true }, '[{"a": 1, "b": 2}, {"b": 2, "a": 1}]', false],
])("the schema %j on %s is %s", (schema, answer, expected) => {
  expect(runCheck({ answer_json_schema: schema }, { answer }).passed).toBe(expected);
});
