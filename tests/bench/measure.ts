import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposable, open, readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { sum } from "../../shared/numbers.ts";

export type Row = Record<string, string | number>;

export interface BenchOptions {
  /** The promptfoo executable; without it, only Plumbline is measured. */
  promptfoo?: string;
}

export interface Benchmark {
  name: string;
  description: string;
  /** `folder` is empty, and is removed afterwards. Each row is one line of the benchmark's table. */
  run(folder: string, options: BenchOptions): Promise<Row[]>;
}

export interface Measurement {
  wallMs: number;
  /** The sum of each process's peak resident size. */
  peakMegabytes: number;
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

export function temporaryFolder() {
  return mkdtempDisposable(join(tmpdir(), "plumbline-bench-"));
}

/** Runs a Node script to its end, with `env` and none of this shell's keys or settings. */
export async function measureScript(script: string, args: string[], env: Record<string, string>): Promise<Measurement> {
  await using home = await temporaryFolder();
  const fileOf = (name: string) => join(home.path, name);
  await using stdout = await open(fileOf("stdout"), "w");
  await using stderr = await open(fileOf("stderr"), "w");
  await using memory = await open(fileOf("memory"), "w+");
  const startedAt = performance.now();
  const child = spawn(process.execPath, [script, ...args], {
    cwd: home.path,
    stdio: ["ignore", stdout.fd, stderr.fd],
    env: {
      ...env,
      HOME: home.path,
      PATH: dirname(process.execPath),
      NODE_OPTIONS: `--import=${import.meta.resolve("./report-memory.js")}`,
      BENCH_MEMORY_FILE: fileOf("memory"),
    },
  });
  const [exitCode] = await once(child, "exit");
  return {
    wallMs: performance.now() - startedAt,
    peakMegabytes: sum((await memory.readFile("utf8")).split("\n").map(Number)) / 1024,
    exitCode,
    stdout: await readFile(fileOf("stdout"), "utf8"),
    stderr: await readFile(fileOf("stderr"), "utf8"),
  };
}
