import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { buildHandler } from "../../infra/build/handlers.ts";
import { startEmulators } from "../../infra/local/emulators.ts";
import { pollQueue } from "../../infra/local/queue-poller.ts";
import { publishFolder } from "../../shared/catalog/publish-folder.ts";
import { launch } from "../../shared/runs/launch.ts";
import { LaunchRequest } from "../../shared/runs/launch-request.ts";
import { createServices } from "../../shared/services.ts";
import { getRun } from "../../shared/store/runs.ts";
import { startLambda } from "../aws/lambda.ts";
import { offlineEnv } from "../aws/moto.ts";
import { generateArticles, writeConfig } from "./articles.ts";
import type { Benchmark } from "./measure.ts";
import { startLimitedProvider } from "./provider.ts";

const EXECUTIONS = 1000;
/** What Lambda's Node runtime gives a function of 256 MB. */
const LAMBDA = {
  AWS_LAMBDA_FUNCTION_MEMORY_SIZE: "256",
  NODE_OPTIONS: "--max-semi-space-size=12 --max-old-space-size=231",
};

async function measure(folder: string, batch: boolean) {
  await using cleanup = new AsyncDisposableStack();
  const setup = { latencyMs: 0, outputTokens: 200, limits: [], headers: "arrival" } as const;
  const provider = cleanup.adopt(await startLimitedProvider(setup), (each) => each.close());
  const { connection, env } = cleanup.adopt(await startEmulators(join(folder, "state")), (each) => each.stop());
  const variables = { ...env, ...provider.env, MAX_EVAL_EXECUTIONS_PER_LAUNCH: String(EXECUTIONS) };
  const services = createServices(variables, console, connection);

  await writeConfig(join(folder, "config"), { cmdline: generateArticles(EXECUTIONS, [10, 100], 1) });
  await publishFolder(services, join(folder, "config"), { caller: "bench" });

  await buildHandler("worker", folder);
  const workerEnv = { ...offlineEnv(connection.endpoint, "worker", folder), ...variables, ...LAMBDA };
  const worker = cleanup.adopt(
    startLambda({ folder, entry: "dist/index.handler" }, workerEnv),
    (each) => void each.stop(),
  );
  let turn = Promise.resolve();
  const handler = (event) => (turn = turn.then(() => worker.invoke(event)));
  cleanup.adopt(pollQueue({ connection, queueUrl: env.QUEUE_URL, handler, onError: console.error }), (each) =>
    each.stop(),
  );

  const request = LaunchRequest.parse({ batch, overrides: { provider: "openai" } });
  const [{ id }] = await launch(services, request, { caller: "bench", initiatedBy: "bench" });
  while ((await getRun(services, id)).state !== "finished") await sleep(500);
  const { answered } = provider.takeFigures();
  if (answered !== EXECUTIONS) throw new Error(`The provider answered ${answered} calls, so figures would mislead`);
  const [, kilobytes] = /VmHWM:\s*(\d+)/.exec(await readFile(`/proc/${worker.pid}/status`, "utf8"));
  return { calls: batch ? "batch API" : "live", "peak MB": Math.round(kilobytes / 1024) };
}

export const WORKER_MEMORY: Benchmark = {
  name: "worker-memory",
  description: `One bundled worker's peak resident size on Linux, over ${EXECUTIONS} articles of 10 to 100 KB`,
  run: async (folder) => [await measure(join(folder, "live"), false), await measure(join(folder, "batch"), true)],
};
