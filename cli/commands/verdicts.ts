import type { Command } from "commander";
import { collect, lazyAction, parseNumber } from "../options.ts";

export function withVerdictOptions(command: Command): Command {
  return command
    .option("--report <file>", "also write the verdict as .md, .xml (JUnit), .json, .csv or .txt (repeatable)", collect)
    .option(
      "--tolerance <n>",
      "a judge's score within this of the baseline's is unchanged (default: 0.05)",
      parseNumber,
    );
}

export function addVerdictCommands(program: Command): void {
  withVerdictOptions(program.command("compare"))
    .description("compare two sides case by case, calling no model")
    .argument("<a>", "the side to start from: a run id, a version such as v12, an experiment name, or baseline")
    .argument("<b>", "the side to judge, named in the same way")
    .option("--dataset <name>", "only this dataset")
    .action(lazyAction(async () => (await import("../actions/compare.ts")).compare));

  program
    .command("experiments")
    .description("list the latest experiments, or show one's figures for each dataset")
    .argument("[name]")
    .action(lazyAction(async () => (await import("../actions/experiments.ts")).experiments));

  const baseline = program.command("baseline").description("keep the committed results that the gate compares with");
  baseline
    .command("capture")
    .description("write an experiment's results to baseline.json in the data folder, keeping its other datasets")
    .requiredOption("--experiment-name <name>", "the --name that the runs were given")
    .option("--dataset <name>", "only this dataset")
    .action(lazyAction(async () => (await import("../actions/baseline.ts")).capture));
  baseline
    .command("import")
    .description("make baseline.json a server's baseline; a local one does this by itself")
    .action(lazyAction(async () => (await import("../actions/baseline.ts")).importFile));
}
