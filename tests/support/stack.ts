import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { createClient, read } from "../../cli/client.ts";
import { fetchReport } from "../../cli/run-report.ts";
import { type StackOptions, startStack } from "../../infra/local/stack.ts";
import { PACKAGE_CONFIG } from "../../shared/config-files/folder.ts";

export { read };

/** Removed when the current test ends. */
export async function scratchDir() {
  const directory = await mkdtemp(join(tmpdir(), "plumbline-"));
  onTestFinished(() => rm(directory, { recursive: true, force: true, maxRetries: 3 }));
  return directory;
}

/** The embedded stack on a new data folder, with the shipped config unless another is given. Call `stop` after. */
export async function openStack(options: Partial<StackOptions> = {}) {
  const dataDir = options.dataDir ?? (await mkdtemp(join(tmpdir(), "plumbline-")));
  const warnings: string[] = [];
  const warn = (message: string) => warnings.push(message);
  const stack = await startStack({ configDir: PACKAGE_CONFIG, port: 0, env: {}, warn, ...options, dataDir });
  const api = createClient(stack.url, fetch);

  async function finished(id: number) {
    await vi.waitUntil(async () => (await read(api.runs[":id"].$get({ param: { id } }))).state === "finished", {
      timeout: 100_000,
      interval: 40,
    });
    return read(api.runs[":id"].$get({ param: { id } }));
  }
  const launch = async (json) => (await read(api.runs.$post({ json }))).runs;
  const report = async (runs) => fetchReport(api, await Promise.all(runs.map(({ id }) => finished(id))));

  return {
    ...stack,
    api,
    dataDir,
    warnings,
    launch,
    /** Waits for the runs, and gives `{runs, aggregates, results}`. */
    report,
    run: async (json) => report(await launch(json)),
    /** For looking at statuses and raw bodies. `path` is below /api/evaluations. */
    async call(method: string, path: string, json?: unknown, headers = {}) {
      const body = json === undefined ? undefined : JSON.stringify(json);
      const init = { method, body, headers: { ...(body && { "content-type": "application/json" }), ...headers } };
      const response = await fetch(`${stack.url}/api/evaluations${path}`, init);
      return { status: response.status, body: await response.json() };
    },
    async stop() {
      await stack.stop();
      if (!options.dataDir) await rm(dataDir, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

/** The same, stopped when the current test ends. */
export async function testStack(options: Partial<StackOptions> = {}) {
  const stack = await openStack(options);
  onTestFinished(() => stack.stop());
  return stack;
}
