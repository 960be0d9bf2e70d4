import { existsSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { readPromptFile } from "../../shared/config-files/prompt-file.ts";
import { Extractor, ExtractorFile } from "../../shared/extraction/extractor.ts";
import { parseExtractionReply } from "../../shared/extraction/reply.ts";
import { shipped } from "./extractors.ts";

const keys = readdirSync("config/extractors").map((file) => file.replace(".yaml", ""));

test.each(keys)("%s survives storage, and has a contract and an example that is no answer", async (key) => {
  const extractor = shipped(key);
  expect(Extractor.parse(JSON.parse(JSON.stringify(extractor)))).toEqual(extractor);
  expect(existsSync(`config/contracts/${extractor.contract}`)).toBe(true);
  const { json_example } = await readPromptFile(`config/prompts/${extractor.agent}.md`);
  expect(Object.keys(JSON.parse(json_example))).toEqual([extractor.output_keys[0], "count"]);
  expect(parseExtractionReply(json_example, extractor).failure.message).toMatch(/repeats the example/);
});

test.each([
  [{ identity: { normalise: ["lowercase"] } }, "identity.normalise.0"],
  [{ identity: { forms: ["{parent -> {child}"] } }, "identity.forms.0"],
  [{ agent: "../secrets" }, "agent"],
  [{ identities: {} }, ""],
])("refuses %j", (fields, path) => {
  const parsed = ExtractorFile.safeParse({ agent: "A", output_keys: ["a"], ...fields });
  expect(parsed.error.issues[0].path.join(".")).toBe(path);
});
