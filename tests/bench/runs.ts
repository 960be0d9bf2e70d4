import { join } from "node:path";
import type { LimitSettings } from "../support/rate-limit-model.ts";
import type { Range } from "../support/rate-limit-random.ts";
import { generateArticles, writeConfig } from "./articles.ts";
import type { Benchmark, BenchOptions, Row } from "./measure.ts";
import { type ProviderSetup, startLimitedProvider } from "./provider.ts";
import { type Job, runPlumbline, runPromptfoo, type ToolResult } from "./tools.ts";

interface RunScenario extends ProviderSetup, Pick<Job, "provider" | "replicates"> {
  extractors: string[];
  articlesEach: number;
  kilobytes: Range;
  /** Each promptfoo run's `-j`, or its defaults. */
  promptfooWorkers: (number | "defaults")[];
  /** Runs Plumbline a second time, on the limits that it learned. */
  again?: boolean;
}

const openAiLimits = (tokensPerMinute: number, requestsPerMinute = 5000): LimitSettings[] => [
  { name: "requests", perMinute: requestsPerMinute, charge: "request" },
  { name: "tokens", perMinute: tokensPerMinute, charge: "input" },
];

const TIGHT: RunScenario = {
  provider: "openai",
  extractors: ["cmdline"],
  articlesEach: 100,
  replicates: 1,
  kilobytes: [10, 50],
  latencyMs: 3000,
  outputTokens: 200,
  limits: openAiLimits(450_000),
  headers: "arrival",
  promptfooWorkers: ["defaults", 100],
};

const INSTANT: Partial<RunScenario> = {
  articlesEach: 1000,
  kilobytes: [30, 30],
  latencyMs: 0,
  limits: openAiLimits(1e10, 1e6),
};

const seconds = (milliseconds: number) => Number((milliseconds / 1000).toFixed(1));

function toolsOf(scenario: RunScenario, job: Job, { promptfoo }: BenchOptions) {
  const tools = new Map<string, () => Promise<ToolResult>>([["plumbline", () => runPlumbline(job)]]);
  if (scenario.again) tools.set("plumbline, limits learned", () => runPlumbline(job));
  if (!promptfoo) return tools;
  for (const workers of scenario.promptfooWorkers) {
    if (workers === "defaults") tools.set("promptfoo, defaults", () => runPromptfoo(promptfoo, job));
    else tools.set(`promptfoo -j ${workers}`, () => runPromptfoo(promptfoo, job, workers));
  }
  return tools;
}

async function compareTools(scenario: RunScenario, folder: string, options: BenchOptions): Promise<Row[]> {
  const { extractors, articlesEach, kilobytes, replicates } = scenario;
  const datasets = Object.fromEntries(
    extractors.map((key, seed) => [key, generateArticles(articlesEach, kilobytes, seed)]),
  );
  const calls = extractors.length * articlesEach * replicates;
  await writeConfig(join(folder, "config"), datasets);
  const provider = await startLimitedProvider(scenario);
  const job = { folder, datasets, replicates, provider: scenario.provider, env: provider.env };
  const rows: Row[] = [];
  try {
    for (const [tool, run] of toolsOf(scenario, job, options)) {
      const { wallMs, peakMegabytes, completed } = await run();
      const { spanMs, floorMs, refused, answered } = provider.takeFigures();
      rows.push({
        tool,
        wall_s: seconds(wallMs),
        span_s: seconds(spanMs),
        floor_s: seconds(floorMs),
        "429s": refused,
        lost: calls - (completed ?? answered),
        peak_mb: Math.round(peakMegabytes),
      });
    }
  } finally {
    await provider.close();
  }
  return rows;
}

function runBenchmark(name: string, description: string, change: Partial<RunScenario>): Benchmark {
  return { name, description, run: (folder, options) => compareTools({ ...TIGHT, ...change }, folder, options) };
}

export const RUN_BENCHMARKS = [
  runBenchmark("roomy", "100 calls of 3 s at 2M tokens a minute", { limits: openAiLimits(2_000_000), again: true }),
  runBenchmark("tight", "100 calls of 3 s at 450k tokens a minute", {}),
  runBenchmark("two-runs", "Two runs of 50 calls on one key at 450k tokens a minute", {
    extractors: ["cmdline", "hunt_queries"],
    articlesEach: 50,
    promptfooWorkers: [50],
  }),
  runBenchmark("no-headers", "100 calls of 3 s at 450k tokens a minute, with no rate-limit headers", {
    headers: "none",
    promptfooWorkers: [100],
  }),
  runBenchmark("small-tier", "40 calls of 3 s at 100k tokens a minute", {
    articlesEach: 40,
    limits: openAiLimits(100_000),
    promptfooWorkers: ["defaults", 40],
  }),
  runBenchmark("anthropic", "100 calls of 3 s at 450k input and 90k output tokens a minute", {
    provider: "anthropic",
    promptfooWorkers: [],
    roundsToThousands: true,
    limits: [
      { name: "requests", perMinute: 1000, charge: "request" },
      { name: "input_tokens", perMinute: 450_000, charge: "uncached input" },
      { name: "output_tokens", perMinute: 90_000, charge: "output afterwards" },
    ],
  }),
  runBenchmark("overhead", "1,000 articles of 30 KB, instant replies", { ...INSTANT, promptfooWorkers: [50] }),
  runBenchmark("replicates", "The same articles 10 times each", { ...INSTANT, replicates: 10, promptfooWorkers: [] }),
  runBenchmark("scale", "10,000 such articles", { ...INSTANT, articlesEach: 10_000, promptfooWorkers: [] }),
];
