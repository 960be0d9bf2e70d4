import type { Command } from "commander";
import { collect, lazyAction, parseNumber } from "../options.ts";
import { withVerdictOptions } from "./verdicts.ts";

const DEFAULT_PORT = 4780;

export function addRunCommands(program: Command): void {
  program
    .command("serve")
    .description("serve the console, the API and MCP on this machine")
    .option("--port <n>", "the port; 0 takes any that is free", parseNumber, DEFAULT_PORT)
    .option("--nightly <environment>", "also keep the nightly schedule of this file in config/environments")
    .action(lazyAction(async () => (await import("../actions/serve.ts")).serve));

  const run = program
    .command("run")
    .description("run datasets and print their scores; all of them when none is named")
    .option("--subagent <key>", "an extractor's dataset (repeatable)", collect)
    .option("--dataset <name>", "a dataset (repeatable)", collect)
    .option("--case <id-or-url>", "only this case (repeatable)", collect)
    .option("--provider <name>", "use this provider, for this run only")
    .option("--model <name>", "use this model, for this run only")
    .option("--override-prompt <name=file>", "use this prompt for an agent, for this run only (repeatable)", collect)
    .option("--config-version <n>", "start from this stored version, in place of the active one", parseNumber)
    .option("--revision <text>", "names the code behind an HTTP target (default: the git commit and any changes)")
    .option("--runs <n>", "replicates of each case", parseNumber)
    .option("--throttle <seconds>", "start case N after N x (0.2 + seconds), in place of automatic pacing", parseNumber)
    .option("--name <experiment>", "an experiment name, shared by the runs")
    .option("--max-cost <usd>", "stop before spending more than this", parseNumber)
    .option("--reuse", "take a stored reply where the request and replicate number are identical")
    .option("--batch", "use the provider's batch API: half the price, and up to a day's wait")
    .option("--dry-run", "print the plan and launch nothing")
    .option("--gate", "judge the results against the baseline: exit 1 on a regression, 3 when evidence is missing")
    .option("--baseline <file>", "the gate's baseline, in place of baseline.json in the data folder");
  withVerdictOptions(run).action(lazyAction(async () => (await import("../actions/run.ts")).run));

  program
    .command("runs")
    .description("list the latest runs")
    .option("--dataset <name>", "only this dataset's")
    .action(lazyAction(async () => (await import("../actions/run-control.ts")).list));

  program
    .command("results")
    .description("follow runs to their end, and print their scores")
    .argument("<run-id...>")
    .action(lazyAction(async () => (await import("../actions/run-control.ts")).results));

  program
    .command("cancel")
    .description("stop runs' remaining calls")
    .argument("<run-id...>")
    .action(lazyAction(async () => (await import("../actions/run-control.ts")).cancel));

  program
    .command("resume")
    .description("run what never ran, and what failed on infrastructure")
    .argument("<run-id...>")
    .option("--max-cost <usd>", "a new cost cap for each run, counted from now", parseNumber)
    .action(lazyAction(async () => (await import("../actions/run-control.ts")).resume));
}
