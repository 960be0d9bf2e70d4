import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { type LoopbackCall, type LoopbackOptions, startLoopbackProvider } from "./loopback-provider.ts";
import { scratchDir, testStack } from "./stack.ts";

export const urlOf = (n: number) => `https://reports.example.org/${n}`;
export const commandOf = (n: number) => `ping -n 1 host${n}.example`;

export interface Report {
  n: number;
  content: string;
  items: string[];
  count?: number;
}

export function reports(count: number): Report[] {
  return Array.from({ length: count }, (_, n) => ({
    n,
    content: `Report ${n}. The operator ran:\n${commandOf(n)}\nand left.`,
    items: [commandOf(n)],
  }));
}

/** A config folder whose one dataset, cmdline, holds these reports. */
export async function writeReports(directory: string, entries: Report[]) {
  const folder = join(directory, "eval_articles_data/cmdline");
  await mkdir(folder, { recursive: true });
  const listed = entries.map(({ n, items, count }) => ({ url: urlOf(n), expected_count: count ?? items.length }));
  const articles = entries.map(({ n, content }) => ({ url: urlOf(n), title: `Report ${n}`, content }));
  const truth = entries.map(({ n, items }) => ({ url: urlOf(n), expected_items: items }));
  await writeFile(join(folder, "articles.json"), JSON.stringify(articles));
  await writeFile(join(folder, "ground_truth.json"), JSON.stringify(truth));
  await writeFile(join(directory, "eval_articles.yaml"), stringify({ subagents: { cmdline: listed } }));
  return directory;
}

export const reportNumberOf = (call: LoopbackCall) => Number(/Title: Report (\d+)/.exec(call.text)?.[1]);
export const itemsReply = (...values: string[]) =>
  JSON.stringify({ cmdline_items: values.map((value) => ({ value })) });
export const rightAnswer = (call: LoopbackCall) => itemsReply(commandOf(reportNumberOf(call)));

export const ON_OPENAI = { overrides: { provider: "openai" } };

export async function testProvider(options: LoopbackOptions = {}) {
  const provider = await startLoopbackProvider({ reply: rightAnswer, ...options });
  onTestFinished(() => provider.close());
  return provider;
}

/** A stack on `count` small reports, with a loopback provider that answers each rightly unless scripted otherwise. */
export async function reportStack(count: number, { reply = rightAnswer, batch, env, ...options } = {}) {
  const provider = await testProvider({ reply, batch });
  const configDir = await writeReports(await scratchDir(), reports(count));
  const stack = await testStack({ configDir, env: { ...provider.env, ...env }, ...options });
  return { stack, provider, configDir };
}

/** `--config` and `--data` for a command on `count` small reports. */
export async function reportFolders(count: number) {
  return ["--config", await writeReports(await scratchDir(), reports(count)), "--data", await scratchDir()];
}
