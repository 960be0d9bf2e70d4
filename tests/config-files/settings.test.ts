import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PACKAGE_CONFIG } from "../../shared/config-files/folder.ts";
import { loadConfig } from "../../shared/config-files/load.ts";
import { applyPreset, readPreset } from "../../shared/config-files/preset.ts";
import { formatPrompt, parseAgentPrompt } from "../../shared/config-files/prompt-file.ts";
import { jsonSchemaFiles } from "../../shared/config-files/schemas.ts";
import { writeAgents, writePrices } from "../../shared/config-files/write-settings.ts";
import { ARTICLE_FILES, filesOf, folderWith, json } from "./folders.ts";

const catalogOf = async (folder) => (await loadConfig(folder)).catalog;

test.each(jsonSchemaFiles())("config/schemas/%s is current (node scripts/write-schemas.ts)", (name, text) => {
  expect(JSON.parse(readFileSync(join(PACKAGE_CONFIG, "schemas", name), "utf8"))).toEqual(JSON.parse(text));
});

test("a prompt reads back as it was written", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", " ", "\n", "\t", "---", "...", "#", ": ", '"', "{") });
  const system = text.map((each) => each.trim()).filter(Boolean);
  await fc.assert(
    fc.property(fc.record({ system, task: text, user: text }, { requiredKeys: ["system"] }), (prompt) => {
      expect(parseAgentPrompt({ path: "p.md", text: formatPrompt(prompt) })).toEqual(prompt);
    }),
    { numRuns: 2000 },
  );
});

describe("writing settings back", () => {
  test("writes nothing when nothing differs", async () => {
    const folder = folderWith(ARTICLE_FILES);
    const { agents, models } = await catalogOf(folder);
    await writeAgents(folder, agents);
    await writePrices(folder, models.prices);
    expect(filesOf(folder)).toEqual(ARTICLE_FILES);
  });

  test("loads as the same agents", async () => {
    const folder = folderWith({ "agents.yaml": "# Ours\ndefaults:\n  parameters: { temperature: 0 }\n" });
    const { agents } = await catalogOf(folder);
    agents.RegistryExtract = { provider: "openai", model: "4.10", parameters: { top_p: 1 }, prompt: { system: "New" } };
    agents.Helper = { provider: "anthropic", model: "m", parameters: {}, prompt: { system: "Help", task: "a\nb" } };
    agents.ProcTreeExtract.layout.attention.patterns = ["spawned"];
    delete agents.CmdlineExtract.layout;
    await writeAgents(folder, agents);
    expect((await catalogOf(folder)).agents).toEqual(agents);
    expect(filesOf(folder)["agents.yaml"]).toContain("# Ours");
    expect(filesOf(folder)["prompts/CmdlineExtract.md"]).toBeUndefined();
  });

  test("refuses an agent whose name is a path", async () => {
    const folder = folderWith();
    const { agents } = await catalogOf(folder);
    await expect(writeAgents(folder, { "../x": agents.RegistryExtract })).rejects.toThrow('agent "../x"');
    expect(filesOf(folder)).toEqual({});
  });

  test("loads as the same prices", async () => {
    const folder = folderWith({
      "prices.yaml": "a/old: { input: 1, output: 1 }\na/b: { input: 1, output: 2 } # deal\n",
    });
    const { "a/old": _, ...prices } = (await catalogOf(folder)).models.prices;
    prices["a/b"].output = 3;
    await writePrices(folder, prices);
    expect((await catalogOf(folder)).models.prices).toEqual(prices);
    expect(filesOf(folder)["prices.yaml"]).toBe("a/b: { input: 1, output: 3 } # deal\n");
  });
});

describe("a workflow preset", () => {
  const ExtractAgent = { Provider: "openai", Model: "gpt-x", Temperature: 0, TopP: "0.9" };
  const read = (preset) => readPreset(join(folderWith({ "p.json": json(preset) }), "p.json"));

  test("sets its extraction agents, falling back on ExtractAgent", async () => {
    const prompt = JSON.stringify({ role: "Role\r\n", task: "Task", json_example: '{"a":[]}' });
    const preset = await read({
      ExtractAgent,
      RankAgent: { Provider: "other" },
      CmdlineExtract: { Prompt: { prompt, instructions: "Outer" }, AttentionPreprocessor: false },
      ProcTreeExtract: { Model: "gpt-y", Prompt: { prompt: "" } },
    });
    const { agents } = await catalogOf(PACKAGE_CONFIG);
    const choice = { provider: "openai", model: "gpt-x", parameters: { temperature: 0, top_p: 0.9 } };
    expect(applyPreset(agents, preset)).toEqual({
      ...agents,
      CmdlineExtract: {
        ...choice,
        prompt: { system: "Role", task: "Task", json_example: '{"a":[]}', instructions: "Outer" },
      },
      ProcTreeExtract: { ...agents.ProcTreeExtract, ...choice, model: "gpt-y" },
    });
  });

  test("never gives one provider another's model", async () => {
    await expect(read({ ExtractAgent, CmdlineExtract: { Provider: "anthropic" } })).rejects.toThrow(
      "CmdlineExtract: has no",
    );
  });
});
