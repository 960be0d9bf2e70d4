import { expect, test } from "vitest";
import { baselineConfigChoice } from "../../shared/gates/replicates.ts";

const target = (http_target) => ({ agents: {}, http_target });

test("an HTTP target's baseline is run again only on the same known code, with other overrides", () => {
  const was = { revision: "r1", model: "old", prompt_overrides: { router: "Be brief." } };
  const choiceFor = (baseline, candidate) => baselineConfigChoice(null, target(baseline), target(candidate));
  expect(choiceFor(was, { revision: "r1" })).toEqual({
    agents: {},
    revision: "r1",
    overrides: { model: "old", prompts: { router: { system: "Be brief." } } },
  });
  expect(choiceFor(was, { revision: "r2" })).toBeNull();
  expect(choiceFor(was, was)).toBeNull();
  expect(choiceFor({ ...was, revision: "unknown" }, { revision: "unknown" })).toBeNull();
});
