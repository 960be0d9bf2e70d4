import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { baselinePath, formatBaseline, unpackBaseline } from "../../shared/baselines/file.ts";
import { folderWith } from "../config-files/folders.ts";
import { startLoopbackTarget } from "../support/loopback-target.ts";
import { testProvider } from "../support/reports.ts";
import { read, testStack } from "../support/stack.ts";

export const caseOf = (id) => ({ id, prompt: `About ${id}?`, checks: [{ name: "says", answer_contains: "yes" }] });

/** Runs an experiment and writes it to the stack's baseline file. */
export async function captureRun(stack, request = {}) {
  await stack.run({ experiment: "first", replicates: 3, ...request });
  const { baseline } = await read(stack.api.baseline.capture.$get({ query: { experiment: "first" } }));
  writeFileSync(baselinePath(stack.dataDir), formatBaseline(unpackBaseline(baseline)));
  // The server looks at the file on each request.
  await stack.api.baseline.$get();
}

export function decisionOf(stack, id) {
  return vi.waitUntil(
    async () => {
      const gate = await read(stack.api.gates[":id"].$get({ param: { id } }));
      return (gate.report || gate.fault) && gate;
    },
    { timeout: 100_000, interval: 40 },
  );
}

export async function runGate(stack, json = {}) {
  return decisionOf(stack, (await read(stack.api.gates.$post({ json, header: {} }))).id);
}

export const outcomesOf = ({ cases }) => Object.fromEntries(cases.map(({ case_id, outcome }) => [case_id, outcome]));

/**
 * A stack on the dataset `help`, whose HTTP target says "yes" until `behave` is given another way to answer. With
 * `grade`, a judge scores each answer by its text.
 */
export async function assistantStack(ids, { grade, ...options } = {}) {
  let answer = () => "yes";
  const { url, calls } = await startLoopbackTarget(async (call) => {
    const reply = await answer(call.body.case_id, call);
    return typeof reply === "string" ? { answer: reply } : reply;
  });
  const judge = grade && (await testProvider({ reply: ({ text }) => JSON.stringify({ score: grade(text) }) }));
  const datasetOf = (cases) =>
    JSON.stringify({ target: { type: "http", url }, judge: judge && { provider: "openai", model: "judge" }, cases });
  const configDir = folderWith({ "datasets/help.yaml": datasetOf(ids.map(caseOf)) });
  const stack = await testStack({ configDir, env: { ...judge?.env }, ...options });
  return {
    stack,
    calls,
    configDir,
    flags: ["--config", configDir, "--data", stack.dataDir],
    /** Also counts calls afresh. */
    behave(next) {
      answer = next;
      calls.length = 0;
    },
    setCases: (cases) => writeFileSync(join(configDir, "datasets/help.yaml"), datasetOf(cases)),
  };
}
