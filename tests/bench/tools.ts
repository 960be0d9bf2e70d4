import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { sum } from "../../shared/numbers.ts";
import { PACKAGE_ROOT } from "../../shared/package-root.ts";
import type { Article } from "./articles.ts";
import { type Measurement, measureScript, temporaryFolder } from "./measure.ts";

export interface Job {
  /** Holds `config/`, and Plumbline's `data/`. */
  folder: string;
  /** One run each, at the same time, on one key. */
  datasets: Record<string, Article[]>;
  replicates: number;
  provider: "openai" | "anthropic";
  env: Record<string, string>;
}

export interface ToolResult extends Pick<Measurement, "wallMs" | "peakMegabytes"> {
  /** The results that the tool says it has, where that is known. */
  completed?: number;
}

const MODELS = { openai: "gpt-4.1-mini", anthropic: "claude-haiku-4-5" };
const PLUMBLINE_EXECUTION_FAILED = 3;
const PROMPTFOO_TEST_FAILED = 100;

function assertRan(tool: string, { exitCode, stdout, stderr }: Measurement, codeForFailedCases: number) {
  if (exitCode === 0 || exitCode === codeForFailedCases) return;
  throw new Error(`${tool} ended with code ${exitCode}:\n${(stderr || stdout).slice(-2000)}`);
}

export async function runPlumbline(job: Job): Promise<ToolResult> {
  const args = [
    ...["run", "--config", join(job.folder, "config"), "--data", join(job.folder, "data")],
    ...Object.keys(job.datasets).flatMap((key) => ["--subagent", key]),
    ...["--provider", job.provider, "--model", MODELS[job.provider], "--runs", String(job.replicates), "--json"],
  ];
  const env = { ...job.env, MAX_EVAL_EXECUTIONS_PER_LAUNCH: "10000" };
  const measurement = await measureScript(join(PACKAGE_ROOT, "bin/plumbline.js"), args, env);
  assertRan("plumbline", measurement, PLUMBLINE_EXECUTION_FAILED);
  const results: { status: string }[] = JSON.parse(measurement.stdout).results;
  return { ...measurement, completed: results.filter(({ status }) => status === "completed").length };
}

async function promptfooConfig(articles: Article[]) {
  const instructions = await readFile(join(PACKAGE_ROOT, "config/prompts/CmdlineExtract.md"), "utf8");
  return {
    prompts: ["{{instructions}}\n\n{{article}}"],
    providers: [`openai:chat:${MODELS.openai}`],
    defaultTest: { vars: { instructions }, assert: [{ type: "javascript", value: "JSON.parse(output).count === 1" }] },
    tests: articles.map(({ content }) => ({ vars: { article: content } })),
  };
}

/** One `promptfoo eval` for each dataset, side by side. Without `workers`, each uses its default. */
export async function runPromptfoo(script: string, job: Job, workers?: number): Promise<ToolResult> {
  const env = { ...job.env, PROMPTFOO_DISABLE_TELEMETRY: "1", PROMPTFOO_DISABLE_UPDATE: "1" };
  const evaluations = Object.values(job.datasets).map(async (articles) => {
    await using folder = await temporaryFolder();
    const config = join(folder.path, "promptfooconfig.json");
    await writeFile(config, JSON.stringify(await promptfooConfig(articles)));
    const args = ["eval", "--config", config, "--no-cache", "--no-table", "--repeat", String(job.replicates)];
    const measurement = await measureScript(script, workers ? [...args, "-j", String(workers)] : args, env);
    assertRan("promptfoo", measurement, PROMPTFOO_TEST_FAILED);
    return measurement;
  });
  const measurements = await Promise.all(evaluations);
  return {
    wallMs: Math.max(...measurements.map(({ wallMs }) => wallMs)),
    peakMegabytes: sum(measurements.map(({ peakMegabytes }) => peakMegabytes)),
  };
}
