import { vi } from "vitest";
import { startCli } from "./cli.ts";

/** Starts a command, and kills it once `isReady` is true and the command is following its runs. */
export async function killCommand(args: string[], env: Record<string, string>, isReady: () => unknown) {
  const { child, output, done } = startCli(args, env);
  await vi.waitUntil(() => output.stderr.includes("executions") && isReady(), { timeout: 60_000, interval: 20 });
  child.kill("SIGKILL");
  await done;
}

/** Runs `plumbline serve` until the test ends. */
export async function startServe(args: string[], env: Record<string, string> = {}) {
  const server = startCli(["serve", "--port", "0", "--json", ...args], env);
  await vi.waitUntil(() => server.output.stdout.includes("}"), { timeout: 60_000, interval: 20 });
  const { url } = JSON.parse(server.output.stdout);
  return { ...server, url, getJson: async (path: string) => (await fetch(`${url}/api/evaluations${path}`)).json() };
}
