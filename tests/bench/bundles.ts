import { spawnSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buildHandler } from "../../infra/build/handlers.ts";
import type { Benchmark } from "./measure.ts";

const STARTS = 31;
const HANDLERS = ["api", "worker", "mcp", "scheduler"] as const;

/** Loading calls nothing, so nothing listens here. */
const NOWHERE = "http://127.0.0.1:9";
const env = {
  AWS_REGION: "us-east-1",
  AWS_ACCESS_KEY_ID: "dummy",
  AWS_SECRET_ACCESS_KEY: "dummy",
  AWS_ENDPOINT_URL: NOWHERE,
  AWS_EC2_METADATA_DISABLED: "true",
  TABLE_NAME: "table",
  BUCKET_NAME: "bucket",
  QUEUE_URL: `${NOWHERE}/work`,
  DEAD_LETTER_QUEUE_URL: `${NOWHERE}/dead-letters`,
  AUTH_ISSUER: NOWHERE,
  AUTH_CLIENT_IDS: "console",
  PUBLIC_URL: NOWHERE,
};

function timeToRun(script: string) {
  const startedAt = performance.now();
  const { status, stderr } = spawnSync(process.execPath, [script], { env, encoding: "utf8" });
  if (status !== 0) throw new Error(`${script} failed: ${stderr}`);
  return performance.now() - startedAt;
}

export const BUNDLES: Benchmark = {
  name: "bundles",
  description: `Starting Node and loading a Lambda's bundle, with no compile cache; the median of ${STARTS} starts`,
  async run(folder) {
    await writeFile(join(folder, "empty.mjs"), "");
    for (const name of HANDLERS) await buildHandler(name, join(folder, name));
    const scripts = ["empty.mjs", ...HANDLERS.map((name) => `${name}/dist/index.mjs`)].map((path) =>
      join(folder, path),
    );
    // In turns, so that a busy spell slows them all alike.
    const rounds = Array.from({ length: STARTS }, () => scripts.map(timeToRun));
    const medians = scripts.map(
      (_, index) => rounds.map((round) => round[index]).sort((a, b) => a - b)[(STARTS - 1) / 2],
    );
    return ["(empty)", ...HANDLERS].map((handler, index) => ({
      handler,
      ms: medians[index].toFixed(0),
      "times empty": (medians[index] / medians[0]).toFixed(1),
    }));
  },
};
