import { realpathSync } from "node:fs";
import { availableParallelism, cpus, networkInterfaces } from "node:os";
import Table from "cli-table3";
import { Argument, program } from "commander";
import { BUNDLES } from "./bundles.ts";
import { AWS_COST } from "./bundles-cost.ts";
import { WORKER_MEMORY } from "./bundles-memory.ts";
import { CONSOLE } from "./console.ts";
import { HISTORY } from "./history.ts";
import { type Benchmark, type BenchOptions, type Row, temporaryFolder } from "./measure.ts";
import { RUN_BENCHMARKS } from "./runs.ts";
import { SIMULATED_PACING } from "./simulated.ts";

const BENCHMARKS: Benchmark[] = [
  ...RUN_BENCHMARKS,
  SIMULATED_PACING,
  HISTORY,
  BUNDLES,
  WORKER_MEMORY,
  AWS_COST,
  CONSOLE,
];

function toTable(rows: Row[]) {
  const table = new Table({ head: Object.keys(rows[0] ?? {}), style: { head: [], border: [], compact: true } });
  table.push(...rows.map((row) => Object.values(row)));
  return table.toString();
}

function hasOutsideNetwork() {
  return Object.values(networkInterfaces()).some((addresses) => addresses?.some(({ internal }) => !internal));
}

async function runBenchmarks(names: string[], options: BenchOptions) {
  if (options.promptfoo && hasOutsideNetwork()) {
    program.error(
      "Run promptfoo with only a loopback network: unshare -rn sh -c 'ip link set lo up && npm run bench -- ...'",
    );
  }
  console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}`);
  for (const { name, description, run } of BENCHMARKS) {
    if (names.length > 0 && !names.includes(name)) continue;
    console.log(`\n${name}: ${description}`);
    await using folder = await temporaryFolder();
    console.log(toTable(await run(folder.path, options)));
  }
}

await program
  .name("npm run bench --")
  .addArgument(
    new Argument("[names...]", "the benchmarks to run; all by default").choices(BENCHMARKS.map(({ name }) => name)),
  )
  .option("--promptfoo <executable>", "also measure this promptfoo", (path) => realpathSync(path))
  .action(runBenchmarks)
  .parseAsync();
