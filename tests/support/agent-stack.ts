import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith } from "../config-files/folders.ts";
import { startLoopbackTarget } from "./loopback-target.ts";
import { testStack } from "./stack.ts";

export const YES = { answer: "yes" };

export function buildCase(id, fields = {}) {
  return { id, prompt: `About ${id}?`, checks: [{ name: "says", answer_contains: "yes" }], ...fields };
}

/** `count` cases, with the ids c0, c1 and so on. */
export function buildCases(count, fields = {}) {
  return Array.from({ length: count }, (_, index) => buildCase(`c${index}`, fields));
}

/**
 * A stack on the dataset `help`, whose HTTP agent answers "yes" until `setReply` gives it a function of the case's id
 * and the call. `target` adds to the dataset's target, and other fields go in the dataset's file.
 */
export async function startAgentStack({ target = {}, env = {}, files = {}, ...fields }) {
  let reply = () => YES;
  const agent = await startLoopbackTarget((call) => reply(call.body.case_id, call));
  const dataset = { target: { type: "http", url: agent.url, ...target }, ...fields };
  const configDir = folderWith({ "datasets/help.yaml": JSON.stringify(dataset), ...files });
  const stack = await testStack({ configDir, env: { RETRY_DEADLINE_SECONDS: "1", ...env } });
  const writeConfig = (path, value) => writeFileSync(join(configDir, path), JSON.stringify(value));
  return {
    stack,
    agent,
    configDir,
    writeConfig,
    flags: ["--config", configDir, "--data", stack.dataDir],
    countCalls: (id) => agent.calls.filter(({ body }) => body.case_id === id).length,
    editDataset: (changes) => writeConfig("datasets/help.yaml", { ...dataset, ...changes }),
    /** Also resets the record of calls. */
    setReply(next) {
      reply = next;
      agent.calls.length = 0;
    },
  };
}

export function listFailures({ results }) {
  return results.filter(({ status }) => status === "failed").map((each) => [each.case_id, each.failure_reason]);
}
