import * as fc from "fast-check";
import { expect, test } from "vitest";
import { assembleExtractionPrompt } from "../../shared/extraction/prompt.ts";
import { shippedFile } from "./extractors.ts";

function assemble(text, { prompt = {}, layout, contextTokens } = {}) {
  const agent = { provider: "p", model: "m", parameters: {}, prompt: { system: "Rules.", ...prompt }, layout };
  const { messages, sections } = assembleExtractionPrompt({ agent, title: "T", url: "u", text, contextTokens });
  const named = sections.map(({ name, message, start, end }) => [name, messages[message].content.slice(start, end)]);
  return { messages, sections: Object.fromEntries(named) };
}

const { layout } = shippedFile("cmdline");
const commands = Array.from({ length: 400 }, (_, n) => `Then tool${n}.exe /run was seen.`).join("\n");

test("records every section in order, and sends the prefix first", () => {
  const { messages, sections } = assemble(commands, { layout, prompt: { user: "Hello.", json_example: "{}" } });
  expect(Object.keys(sections)).toEqual([
    "cmdline_attention_snippets_section",
    "full_article_reference_marker",
    "required_json_structure_example",
    "json_format_instruction",
    "title_url_header",
    "content_block",
    "task_line",
    "output_format_specification",
    "critical_instructions",
    "important_json_reminder",
    "traceability_common",
    "traceability_simple_value_footer",
    "user_prefix",
  ]);
  expect(messages[0]).toEqual({ role: "system", content: "Rules." });
  expect(messages[1].content.startsWith("Hello.")).toBe(true);
});

test("structured items are asked for their own fields", () => {
  const { sections } = assemble("text", { layout: shippedFile("scheduled_tasks").layout });
  expect(sections.traceability_structured_identity_footer).toContain('"task_name"');
  expect(sections).not.toHaveProperty("traceability_simple_value_footer");
});

test("snippets are few, and give way to the article in a small context", () => {
  const snippets = (contextTokens) =>
    assemble(commands, { layout, contextTokens }).sections.cmdline_attention_snippets_section?.split("\n- ").slice(1);
  expect(snippets(undefined)).toEqual(commands.split("\n").slice(0, 20));
  expect(snippets(4700).length).toBeLessThan(20);
  expect(snippets(2000)).toBeUndefined();
});

test("the content block is the article, whatever it holds", async () => {
  const unit = fc.constantFrom("{title}", "$&", "$1", "{{x}}", "</article>", "\r\n", " ", "whoami", "😀");
  await fc.assert(
    fc.property(fc.string({ unit }), fc.integer({ min: 1, max: 2000 }), (text, contextTokens) => {
      expect(assemble(text, { layout, contextTokens }).sections.content_block).toBe(text);
    }),
  );
});
