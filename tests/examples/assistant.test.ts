import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { searchIn } from "../../examples/assistant/search.ts";
import { serveExampleAssistant } from "../../infra/local/example-assistant.ts";
import { readTargetReply } from "../../shared/assistant/target-reply.ts";
import { folderWith } from "../config-files/folders.ts";
import { startLoopbackTarget } from "../support/loopback-target.ts";
import { testStack } from "../support/stack.ts";

async function ask(env, question) {
  const example = await serveExampleAssistant(env);
  onTestFinished(example.stop);
  const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(question) };
  const response = await fetch(example.env.EXAMPLE_ASSISTANT_URL, init);
  return response.ok ? readTargetReply(await response.text()) : response.status;
}

test("the shipped dataset runs with no key, and its known gap is red", async () => {
  const { results } = await (await testStack()).run({ datasets: ["docs-assistant"] });
  expect(results.length).toBeGreaterThanOrEqual(12);
  expect(results.filter(({ status, cost_usd }) => status !== "completed" || cost_usd !== 0)).toEqual([]);
  const red = results.filter(({ passed }) => passed === 0).map(({ case_id }) => case_id);
  expect(red).toContain("gap/paraphrase");
  // The gate, not this test, reports one case that an edit to the docs has moved.
  expect(red.length, red.join(", ")).toBeLessThanOrEqual(3);
});

test("search follows edits to a page, and takes no comment for a heading", () => {
  const folder = folderWith({ "a.md": "# Ports\n\n```sh\n# serve\nlisten 80\n```\n" });
  const search = searchIn(folder);
  expect(search("Which port?")).toEqual([
    { source: "docs/a.md#ports", heading: "Ports", text: "```sh\n# serve\nlisten 80\n```" },
  ]);
  writeFileSync(join(folder, "a.md"), "# Keys\n\nNone.");
  expect(search("Which port?")).toEqual([]);
});

test("a configured model searches and answers, with its calls and tokens reported", async () => {
  const searching = (given) => ({
    tool_calls: [{ id: "1", type: "function", function: { name: "search_docs", arguments: given } }],
  });
  const turns = [searching("{oops"), searching('{"query": "OTLP"}'), { content: "Set the endpoint." }];
  const usage = { prompt_tokens: 100, completion_tokens: 10 };
  const model = await startLoopbackTarget(({ nth }) => ({ choices: [{ message: turns[nth - 1] }], usage }));
  const env = { EXAMPLE_ASSISTANT_MODEL: "usual", OPENAI_BASE_URL: model.url };
  const reply = await ask(env, { prompt: "Traces?", model: "other", prompt_overrides: { system: "Be brief." } });

  expect(reply).toMatchObject({
    answer: "Set the endpoint.",
    tool_calls: [{ error: expect.stringContaining("query") }, { arguments: { query: "OTLP" } }],
    usage: { model: "other", input_tokens: 300, output_tokens: 30 },
  });
  const { messages } = model.calls[2].body;
  expect([messages[0].content, messages.at(-1).content]).toEqual(["Be brief.", expect.stringContaining("OTLP")]);
});

test("a key alone spends nothing, a model's 429 is passed on, and a bad request is refused", async () => {
  const model = await startLoopbackTarget(() => ({ status: 429 }));
  const env = { OPENAI_API_KEY: "key", OPENAI_BASE_URL: model.url };
  expect((await ask(env, { prompt: "OTLP", model: "any" })).usage.cost_usd).toBe(0);
  expect(model.calls).toEqual([]);
  expect(await ask({ ...env, EXAMPLE_ASSISTANT_MODEL: "any" }, { prompt: "OTLP" })).toBe(429);
  expect(await ask(env, { question: "OTLP" })).toBe(400);
});
