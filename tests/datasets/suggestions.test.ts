import { expect, test } from "vitest";
import { suggestedRecords } from "../../shared/datasets/suggestions.ts";

const removeA = { action: "remove_label", label: "a" };
const recount = { action: "set_count", count: 3 };

test.each([
  [3, [removeA], 2, ["a", "b"]],
  [2, [removeA], 2, ["a", "b"]],
  [7, [removeA], 6, ["a", "b"]],
  [7, [removeA, recount], 2, ["a", "b"]],
  [7, [recount, removeA], 2, ["a", "b"]],
  [7, [recount], 3, undefined],
  [3, [{ action: "add_label", label: "c" }], 4, ["a", "b", "a", "c"]],
  [3, [{ action: "replace_label", label: "b", replacement: "c" }], 3, ["a", "c", "a"]],
])("a count of %i with %j becomes %i", (count, suggestions, expected_count, expected_items) => {
  const dataset = {
    name: "d",
    cases: [{ id: "u", expected_count: count, expected_items: ["a", "b", "a"] }, { id: "v" }],
  };
  const findings = suggestions.map((suggestion) => ({ dataset: "d", case_id: "u", suggestion }));
  const records = suggestedRecords([dataset], findings).get("d");
  expect(records.map(({ value }) => value)).toEqual([{ url: "u", expected_count, expected_items }]);
});
