import { expect, test } from "vitest";
import { canonicalHash } from "../../shared/evidence/canonical.ts";
import { verifyBundle } from "../../shared/evidence/verify.ts";
import { sha256 } from "../../shared/hash.ts";
import { startLoopbackTarget } from "../support/loopback-target.ts";
import { articleStack, assistantFile, EXPECTED, listOf, OPENAI, REPLY, TEXT } from "./fixtures.ts";

/** Both forms, each checked to verify. */
async function bundlesOf(stack, id) {
  const [full, slim] = await Promise.all(
    ["false", "true"].map((is) => stack.get(`/executions/${id}/bundle?slim=${is}`)),
  );
  expect(verifyBundle(full, "full").faults).toEqual([]);
  expect(verifyBundle(slim, "slim").faults).toEqual([]);
  return { full, slim };
}

test("for each provider, a bundle's hash is that of the bytes received, and no key is in it", async () => {
  const stack = await articleStack();
  const parameters = { temperature: 0.25, max_output_tokens: 700 };
  const models = {
    openai: "gpt-4o",
    anthropic: "claude-haiku-4-5",
    bedrock: "amazon.nova-lite-v1:0",
    lmstudio: "qwen",
  };
  for (const [provider, model] of Object.entries(models)) {
    const { full, slim } = await bundlesOf(stack, await stack.runOne({ overrides: { provider, model, parameters } }));
    const received = stack.provider.calls.at(-1);
    for (const { llm_request } of [full, slim]) expect(llm_request.wire_sha256).toBe(sha256(received.body));
    expect(full.llm_request).toMatchObject({
      provider,
      model,
      parameters: { temperature: 0.25, max_tokens: 700 },
      raw_payload: JSON.parse(received.body),
      provider_payload_verbatim: { messages: { _ref: "llm_request.messages", _count: 2 } },
      runtime_messages_verbatim: { source_sha256: canonicalHash(full.llm_request.messages) },
    });
    expect(full.llm_request.provider_url).toContain(stack.provider.url);
    expect(full.llm_response).toMatchObject({ text_output: REPLY, usage: { prompt_tokens: received.inputTokens } });
    expect(JSON.stringify(full)).not.toMatch(/loopback-\w+-key/);
  }
  await bundlesOf(stack, await stack.runOne({}));
});

test("a slim bundle holds the article once, and keeps all that was put around it", async () => {
  const stack = await articleStack();
  const { full, slim } = await bundlesOf(stack, await stack.runOne());
  const marker = `[see inputs.article_text sha256:${sha256(TEXT).slice(0, 12)}]`;

  expect(slim.llm_request.messages[1].content.split(marker).join(TEXT)).toBe(full.llm_request.messages[1].content);
  expect(slim.llm_request.messages[0].content).toMatch(/^\[see inputs.system_prompt sha256:\w{12}\]$/);
  expect(JSON.stringify(slim).split(JSON.stringify(TEXT).slice(1, -1))).toHaveLength(2);
  expect(slim.llm_request).not.toHaveProperty("raw_payload");
  expect(slim.llm_response).not.toHaveProperty("raw_response");
  expect(slim.integrity.warnings).toEqual(["SLIM_TRANSFORM_APPLIED"]);
  expect(full.llm_request.orchestration_injected_sections).toContain("important_json_reminder");
});

test("the detail follows today's labels, while the bundle keeps those of its day", async () => {
  const stack = await articleStack();
  const id = await stack.runOne();
  const { full: before } = await bundlesOf(stack, id);
  const placed = async () => {
    const { items, case: entry } = await stack.get(`/executions/${id}`);
    return items.map(({ kind, spans }) => [kind, ...spans.map(({ start, end }) => entry.text.slice(start, end))]);
  };
  expect(await placed()).toEqual([
    ["matched", EXPECTED[0]],
    ["missed", EXPECTED[1]],
    ["extra", "ping -n 1 x"],
    ["extra"],
  ]);
  expect(before.workflow).toMatchObject({ evaluation_score: 1, matched_count: 1, missed_items: [EXPECTED[1]] });

  await stack.relabel(["ping -n 1 x"]);
  expect(await placed()).toEqual([["matched", "ping -n 1 x"], ["extra", "whoami /all"], ["extra"]]);
  expect((await bundlesOf(stack, id)).full).toEqual(before);

  const detail = await stack.get(`/executions/${id}`);
  const { start, end } = detail.messages[1].sections.find(({ name }) => name === "content_block");
  expect(detail.messages[1].content.slice(start, end)).toBe(TEXT);
  expect(detail).toMatchObject({ result: { score: 2 }, raw_reply: REPLY, not_in_article: ["del /q invented"] });
  expect(await stack.get(`/execution/${id}/commandlines`)).toMatchObject({ count: 3, result_type: "cmdline" });
});

test("a failed execution keeps every attempt, its true finish reason and no score", async () => {
  const script = [{ fault: "throttled", headers: { "retry-after": "0" } }, { fault: "drop" }];
  const stack = await articleStack({ reply: ({ index }) => script[index] ?? { text: '{"cmdline_', finish: "length" } });
  const id = await stack.runOne();
  const { full } = await bundlesOf(stack, id);

  expect(full.attempts.map(({ failure }) => failure.reason)).toEqual(["throttled", "network", "truncated"]);
  expect(full.attempts[0].llm_response).toMatchObject({ status: 429, finish_reason: "error", text_output: null });
  expect(full).toMatchObject({
    llm_response: { finish_reason: "length" },
    workflow: { evaluation_status: "failed", attempt: 3, expected_count: 2, actual_count: null },
    execution_context: { retry_count: 2, infra_failed: false },
    extraction_context: { parsed_result: null },
  });
  expect((await stack.get(`/execution/${id}/commandlines`)).count).toBeNull();

  const post = (body) => stack.call("POST", `/evals/${id}/export-bundle`, body);
  const { body: first } = await post({ agent_name: "cmdlineextract", attempt: 1, inline_large_text: false });
  expect(first.llm_response.status).toBe(429);
  expect(verifyBundle(first, "first").faults).toEqual([]);
  expect((await post({ attempt: 4 })).status).toBe(404);
  expect((await post({ agent_name: "Other" })).body.detail).toContain("is of CmdlineExtract");
  expect((await stack.call("GET", "/executions/999")).status).toBe(404);
});

test("an empty list is kept, and an execution that made no call still has a bundle", async () => {
  const stack = await articleStack({ reply: () => listOf() });
  const { full } = await bundlesOf(stack, await stack.runOne());
  expect(full.workflow).toMatchObject({ actual_items: [], actual_count: 0, recall: 0 });

  const [run] = await stack.launch({ ...OPENAI, replicates: 2, throttle_seconds: 60 });
  await stack.call("POST", `/runs/${run.id}/cancel`);
  const { full: cancelled } = await bundlesOf(stack, run.first_execution_id + 1);
  expect(cancelled).toMatchObject({ llm_request: null, infra_failed: true });
  expect(cancelled.integrity.warnings).toEqual(["NO_CALL_WAS_MADE"]);
});

test("an assistant's bundle has the target's call and the judge's, and not a key from its address", async () => {
  const target = await startLoopbackTarget(() => ({
    answer: "yes",
    tool_calls: [{ name: "search", result: "Kept." }],
  }));
  const files = {
    ...assistantFile(`${target.url}/ask?api_key=address-secret`, { judge: { provider: "openai", model: "gpt-4o" } }),
    "prompts/Helper.md": "Be brief.",
    "datasets/plain.yaml": assistantFile("", { target: { type: "model", agent: "Helper" } })["datasets/help.yaml"],
  };
  const stack = await articleStack({ files, reply: () => '{"explanation": "Right, yes.", "score": 0.75}' });
  const id = await stack.runOne({ datasets: ["help"] });
  const { full } = await bundlesOf(stack, id);

  expect(full.llm_request.raw_payload).toEqual(target.calls[0].body);
  expect(full.attempts[1]).toMatchObject({ role: "judge", request_sha256: sha256(stack.provider.calls[0].body) });
  expect(full.workflow).toMatchObject({ agent_name: "help", passed: 1, answer_quality: 0.75 });
  expect(JSON.stringify(full)).not.toContain("address-secret");
  expect(await stack.get(`/executions/${id}`)).toMatchObject({
    output: { answer: "yes" },
    judge: { raw_reply: expect.stringContaining("0.75") },
  });
  const plain = await bundlesOf(stack, await stack.runOne({ ...OPENAI, datasets: ["plain"] }));
  expect(plain.full.workflow).toMatchObject({ agent_name: "Helper", passed: 1 });
});
