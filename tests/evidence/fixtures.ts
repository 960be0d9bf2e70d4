import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { A, ARTICLES, folderWith, INDEX, json, LABELS } from "../config-files/folders.ts";
import { startLoopbackProvider } from "../support/loopback-provider.ts";
import { testStack } from "../support/stack.ts";

export const TEXT =
  'The café 😀 was quiet.\r\nThey ran whoami /all, and then "net use Z: \\\\till\\c$". Later: $& ping -n 1 x';
export const EXPECTED = ["whoami /all", "net use Z: \\\\till\\c$"];
export const OPENAI = { overrides: { provider: "openai" } };

export const listOf = (...values) => JSON.stringify({ cmdline_items: values.map((value) => ({ value })) });
export const REPLY = listOf("WHOAMI  /all", "ping -n 1 x", "del /q invented");

function labelFiles(urls, expected) {
  return {
    [INDEX]: json({ subagents: { cmdline: urls.map((url) => ({ url, expected_count: expected.length })) } }),
    [LABELS]: json(urls.map((url) => ({ url, expected_items: expected }))),
  };
}

/** A stack with a `cmdline` dataset of the given texts, and a provider that answers `REPLY`. */
export async function articleStack({ texts = [TEXT], reply = () => REPLY, files = {}, ...options } = {}) {
  const provider = await startLoopbackProvider({ reply });
  onTestFinished(provider.close);
  const urls = texts.map((_, index) => (index === 0 ? A : `${A}/${index}`));
  const articles = texts.map((content, index) => ({ url: urls[index], title: `Article ${index}`, content }));
  const configDir = folderWith({ ...labelFiles(urls, EXPECTED), [ARTICLES]: json(articles), ...files });
  const stack = await testStack({ configDir, env: { ...provider.env, RETRY_DEADLINE_SECONDS: "1" }, ...options });
  return {
    ...stack,
    provider,
    configDir,
    get: async (path) => (await stack.call("GET", path)).body,
    /** The id of the launch's first execution. */
    runOne: async (request = OPENAI) => (await stack.run(request)).results[0].execution_id,
    async relabel(expected) {
      for (const [path, text] of Object.entries(labelFiles(urls, expected))) writeFileSync(join(configDir, path), text);
      await stack.call("GET", "/datasets");
    },
  };
}

export function assistantFile(url, fields = {}) {
  const checks = [{ name: "says", answer_contains: "yes" }];
  const cases = [{ id: "kept", prompt: "Are bundles kept?", input: { plan: "free" }, checks }];
  return { "datasets/help.yaml": json({ target: { type: "http", url }, cases, ...fields }) };
}
