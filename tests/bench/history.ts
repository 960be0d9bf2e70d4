import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startStack } from "../../infra/local/stack.ts";
import { PACKAGE_ROOT } from "../../shared/package-root.ts";
import { launch } from "../../shared/runs/launch.ts";
import { LaunchRequest } from "../../shared/runs/launch-request.ts";
import { eachExecution } from "../../shared/store/executions.ts";
import { getRun } from "../../shared/store/runs.ts";
import { generateArticles, writeConfig } from "./articles.ts";
import { copyRun } from "./history-seed.ts";
import { type Benchmark, measureScript, type Row } from "./measure.ts";

const CASES = 100;
const REPLICATES = 2;
const VERSION_COUNTS = [0, 50, 500];
const SAMPLES = 7;

type Seeded = { configDir: string; dataDir: string; versions: number };

const columnOf = (versions: number) => `${versions * CASES * REPLICATES} executions, ${versions} versions`;

const READS: Record<string, (latest: number) => string> = {
  "Compare route": (latest) => `/subagent-eval-compare?subagent=cmdline&version_a=1&version_b=${latest}`,
  Verdict: (latest) => `/verdict?baseline=v1&candidate=v${latest}`,
  "50 aggregates": () => "/subagent-eval-aggregate?subagent=cmdline",
  "500 results": () => "/subagent-eval-results?subagent=cmdline",
};

async function openStack(store: Seeded) {
  const env = { MAX_EVAL_EXECUTIONS_PER_LAUNCH: String(CASES * REPLICATES) };
  const stack = await startStack({ ...store, env, port: 0, warn: console.error });
  return { ...stack, [Symbol.asyncDispose]: stack.stop };
}

/** Takes the stores in turn, so that a busy moment on this machine slows them all alike. */
async function mediansOf(stores: Seeded[], measure: (store: Seeded) => Promise<number>) {
  const samples = new Map(stores.map((store): [Seeded, number[]] => [store, []]));
  for (let round = 0; round < SAMPLES; round++) {
    for (const [store, own] of samples) own.push(await measure(store));
  }
  const median = (own: number[]) => `${Math.round(own.sort((a, b) => a - b)[Math.floor(SAMPLES / 2)])} ms`;
  return Object.fromEntries([...samples].map(([{ versions }, own]) => [columnOf(versions), median(own)]));
}

/** A whole command: a new process that starts the stack, lists runs and stops. */
async function startUp({ configDir, dataDir }: Seeded) {
  const args = ["runs", "--config", configDir, "--data", dataDir];
  const { wallMs, exitCode, stderr } = await measureScript(join(PACKAGE_ROOT, "bin/plumbline.js"), args, {});
  if (exitCode !== 0) throw new Error(stderr);
  return wallMs;
}

/** On a stack that has just started, so that nothing is in its caches. */
async function firstRead(store: Seeded, path: string) {
  await using stack = await openStack(store);
  const startedAt = performance.now();
  const response = await stack.fetch(`${stack.url}/api/evaluations${path}`);
  const body = await response.text();
  if (!response.ok) throw new Error(body);
  return performance.now() - startedAt;
}

async function seed(store: Seeded) {
  await using stack = await openStack(store);
  const { services } = stack;
  await launch(services, LaunchRequest.parse({ replicates: REPLICATES }), { caller: "bench", initiatedBy: "bench" });
  while ((await getRun(services, 1)).state !== "finished") await sleep(100);
  const model = await getRun(services, 1);
  const executions = await Array.fromAsync(eachExecution(services, model));
  for (let version = 1; version < store.versions; version++) await copyRun(services, model, executions);
}

export const HISTORY: Benchmark = {
  name: "history",
  description: `start-up and reads as history grows; each is the median of ${SAMPLES}, with empty caches`,
  async run(folder) {
    const configDir = join(folder, "config");
    await writeConfig(configDir, { cmdline: generateArticles(CASES, [2, 4], 1) });
    const stores = VERSION_COUNTS.map((versions) => ({ configDir, dataDir: join(folder, `${versions}`), versions }));
    const filled = stores.filter(({ versions }) => versions > 0);
    for (const store of filled) await seed(store);

    const rows: Row[] = [{ Measure: "Start-up", ...(await mediansOf(stores, startUp)) }];
    for (const [name, pathOf] of Object.entries(READS)) {
      const medians = await mediansOf(filled, (store) => firstRead(store, pathOf(store.versions)));
      rows.push({ Measure: name, [columnOf(0)]: "-", ...medians });
    }
    return rows;
  },
};
