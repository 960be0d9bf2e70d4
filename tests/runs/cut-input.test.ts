import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startLoopbackTarget } from "../support/loopback-target.ts";
import { itemsReply, reports, writeReports } from "../support/reports.ts";
import { scratchDir, testStack } from "../support/stack.ts";

test("an article that a local server cut to its context size fails, and is not scored as whole", async () => {
  const server = await startLoopbackTarget(() => ({
    choices: [{ message: { content: itemsReply() }, finish_reason: "stop" }],
    usage: { prompt_tokens: 4096, completion_tokens: 5 },
  }));
  const [short, long] = reports(2);
  const configDir = await writeReports(await scratchDir(), [short, { ...long, content: "Filler. ".repeat(4000) }]);
  const ollama = { protocol: "openai-compatible", base_url: server.url, local: true, default_model: "small" };
  writeFileSync(join(configDir, "providers.yaml"), JSON.stringify({ ollama }));
  const { results } = await (await testStack({ configDir })).run({ overrides: { provider: "ollama" } });
  expect(results.map(({ failure_reason }) => failure_reason)).toEqual([null, "too_long"]);
});
