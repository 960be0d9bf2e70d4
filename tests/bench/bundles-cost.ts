import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { SQSEvent } from "aws-lambda";
import { createScheduler } from "../../functions/scheduler/handler.ts";
import { createWorker, type Worker } from "../../functions/worker/handler.ts";
import { startEmulators } from "../../infra/local/emulators.ts";
import { pollQueue } from "../../infra/local/queue-poller.ts";
import { publishFolder } from "../../shared/catalog/publish-folder.ts";
import { chunk } from "../../shared/collections.ts";
import { launch } from "../../shared/runs/launch.ts";
import { LaunchRequest } from "../../shared/runs/launch-request.ts";
import { createServices, type Services } from "../../shared/services.ts";
import { getRun } from "../../shared/store/runs.ts";
import { startRecorder } from "../aws/calls.ts";
import { generateArticles, writeConfig } from "./articles.ts";
import { priceOf, type Usage, usageOf } from "./bundles-prices.ts";
import type { Benchmark } from "./measure.ts";
import { startLimitedProvider } from "./provider.ts";

const EXECUTIONS = 1000;
const LATENCY_MS = 20_000;
const SCENARIOS = [
  { batchSize: 1, tokensPerMinute: 2e6 },
  { batchSize: 10, tokensPerMinute: 30e6 },
  { batchSize: 1, tokensPerMinute: 30e6 },
];

/** As on Lambda, an instance serves one invocation at a time and shares no cache with the others. */
function asLambda(newServices: () => Services, batchSize: number) {
  const idle: Worker[] = [];
  const seconds: number[] = [];
  async function invoke(Records: SQSEvent["Records"]) {
    const instance = idle.pop() ?? createWorker(newServices());
    const startedAt = performance.now();
    const { batchItemFailures } = await instance({ Records });
    seconds.push((performance.now() - startedAt) / 1000);
    idle.push(instance);
    return batchItemFailures;
  }
  const handler = async ({ Records }: SQSEvent) => ({
    batchItemFailures: (await Promise.all(chunk(Records, batchSize).map(invoke))).flat(),
  });
  return { handler, seconds };
}

async function measure(folder: string, { batchSize, tokensPerMinute }: (typeof SCENARIOS)[number]) {
  await using cleanup = new AsyncDisposableStack();
  const limits = [{ name: "tokens", perMinute: tokensPerMinute, charge: "input" }] as const;
  const setup = { latencyMs: LATENCY_MS, outputTokens: 200, limits, headers: "arrival" } as const;
  const provider = cleanup.adopt(await startLimitedProvider(setup), (each) => each.close());
  const { connection, env } = cleanup.adopt(await startEmulators(join(folder, "state")), (each) => each.stop());
  const { url, calls } = cleanup.adopt(await startRecorder(connection.endpoint), (each) => each.close());
  const variables = { ...env, ...provider.env, MAX_EVAL_EXECUTIONS_PER_LAUNCH: String(EXECUTIONS) };
  const recorded = () =>
    createServices(variables, console, {
      region: connection.region,
      credentials: connection.credentials,
      endpoint: url,
    });
  const unrecorded = createServices(variables, console, connection);

  await writeConfig(join(folder, "config"), { cmdline: generateArticles(EXECUTIONS, [10, 50], 1) });
  await publishFolder(unrecorded, join(folder, "config"), { caller: "bench" });
  const sweep = () => createScheduler(recorded())({ task: "sweep" });
  await sweep();
  const idleSweep = usageOf(calls.splice(0), []);

  const { handler, seconds } = asLambda(recorded, batchSize);
  cleanup.adopt(pollQueue({ connection, queueUrl: env.QUEUE_URL, handler, onError: console.error }), (each) =>
    each.stop(),
  );
  const request = LaunchRequest.parse({ overrides: { provider: "openai" } });
  const [{ id }] = await launch(recorded(), request, { caller: "bench", initiatedBy: "bench" });
  for (let second = 1; (await getRun(unrecorded, id)).state !== "finished"; second++) {
    await sleep(1000);
    if (second % 60 === 0) await sweep();
  }
  const { answered } = provider.takeFigures();
  if (answered !== EXECUTIONS) throw new Error(`The provider answered ${answered} calls, so figures would mislead`);
  const run = usageOf(calls, seconds);
  if (Math.min(run.write_units, run.s3_writes) < EXECUTIONS) throw new Error("Some AWS calls were not counted");
  return { idleSweep, run };
}

function rowOf(what: string, usage: Usage) {
  const rounded = Object.entries(usage).map(([name, amount]) => [name, Math.round(amount)]);
  return { what, ...Object.fromEntries(rounded), usd: priceOf(usage).toPrecision(3) };
}

export const AWS_COST: Benchmark = {
  name: "aws-cost",
  description: `The AWS calls and worker time of ${EXECUTIONS} executions of ${LATENCY_MS / 1000} s, at list prices`,
  async run(folder) {
    const rows = [];
    for (const [index, scenario] of SCENARIOS.entries()) {
      const { idleSweep, run } = await measure(join(folder, String(index)), scenario);
      if (index === 0) rows.push(rowOf("an idle sweep's calls", idleSweep));
      rows.push(rowOf(`${scenario.tokensPerMinute / 1e6}M tokens/min, batches of ${scenario.batchSize}`, run));
    }
    return rows;
  },
};
