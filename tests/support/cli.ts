import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { PACKAGE_ROOT } from "../../shared/package-root.ts";

/** The real command in its own process, killed if the test ends first. */
export function startCli(args: string[], env: Record<string, string> = {}, cwd?: string) {
  const child = spawn(process.execPath, [join(PACKAGE_ROOT, "bin/plumbline.js"), ...args], {
    env: { ...process.env, ...env },
    cwd,
    stdio: ["ignore", "pipe", "pipe"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
  const done = once(child, "close").then(([code]) => ({ code, ...output, json: () => JSON.parse(output.stdout) }));
  return { child, output, done };
}

export function runCli(args: string[], env: Record<string, string> = {}, cwd?: string) {
  return startCli(args, env, cwd).done;
}
