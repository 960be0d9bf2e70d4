// Preloaded into every Node process of a measured command. Not TypeScript, whose loader would add to the figures.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { isMainThread } from "node:worker_threads";

const STATUS = "/proc/self/status";

/** On Linux, a child's `maxRSS` starts from its parent's. */
function peakKilobytes() {
  return existsSync(STATUS) ? /VmHWM:\s*(\d+)/.exec(readFileSync(STATUS, "utf8"))[1] : process.resourceUsage().maxRSS;
}

const file = process.env.BENCH_MEMORY_FILE;
if (file && isMainThread) process.on("exit", () => appendFileSync(file, `${peakKilobytes()}\n`));
