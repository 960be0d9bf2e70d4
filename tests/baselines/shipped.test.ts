import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { baselinePath, parseBaseline } from "../../shared/baselines/file.ts";
import { PACKAGE_ROOT } from "../../shared/package-root.ts";
import { captureRun } from "../gates/support.ts";
import { testStack } from "../support/stack.ts";

/** The example assistant quotes docs/, whose wording may change as long as the same checks pass. */
function essentialsOf(dataDir: string) {
  const path = baselinePath(dataDir);
  const { datasets } = parseBaseline({ path, text: readFileSync(path, "utf8") });
  const outcomeOf = ({ status, scores, output }) =>
    scores?.kind === "assistant" ? scores.checks.map(({ name, passed }) => [name, passed]) : { status, scores, output };
  return Object.entries(datasets).map(([name, { config, cases }]) => ({
    name,
    agents: config.agents,
    cases: cases.map(({ replicates, ...entry }) => ({ ...entry, replicates: replicates.map(outcomeOf) })),
  }));
}

test("the shipped baseline is what the shipped config gives today", async () => {
  const stack = await testStack();
  await captureRun(stack);
  const refresh = "data/baseline.json is out of date; if the change is meant, run `node scripts/capture-baseline.ts`";
  expect(essentialsOf(stack.dataDir), refresh).toEqual(essentialsOf(join(PACKAGE_ROOT, "data")));
});
