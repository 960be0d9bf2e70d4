import { expect, test } from "vitest";
import { runCheck } from "./run-check.ts";

const isValid = (schema: object, value: string) =>
  runCheck({ answer_json_schema: schema }, { answer: JSON.stringify(value) }).passed;

test.each([
  ["date", "2024-02-29", "2023-02-29"],
  ["date-time", "2024-01-15T10:00:00Z", "tomorrow"],
  ["email", "a@b.example", "nobody"],
  ["uuid", "123e4567-e89b-12d3-a456-426614174000", "123"],
  ["uri", "https://a.example/b", "not a uri"],
  ["url", "https://a.example/b", `https://${"a-".repeat(50_000)} `],
  ["iri", "https://a.example/café", "café"],
  ["idn-email", "josé@bücher.example", "josé"],
])("the format %s is tested in both drafts", (format, valid, invalid) => {
  for (const schema of [{ format }, { format, $schema: "http://json-schema.org/draft-07/schema#" }]) {
    expect([isValid(schema, valid), isValid(schema, invalid)]).toEqual([true, false]);
  }
});

test("an unknown format is refused", () => {
  expect(() => isValid({ format: "emial" }, "a")).toThrow(/unknown format .*emial.* in schema/);
});
