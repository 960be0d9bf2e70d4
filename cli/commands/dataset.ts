import { type Command, Option } from "commander";
import { collect, lazyAction, parseNumber } from "../options.ts";

function formatOption(formats: string[]): Option {
  return new Option("--format <format>", "the file's format, when its name does not say").choices(formats);
}

export function addDatasetCommands(program: Command): void {
  const dataset = program.command("dataset").description("check and edit the datasets in the config folder");

  dataset
    .command("check")
    .description("fail if the dataset files disagree, and warn of labels that look wrong")
    .option("--subagent, --dataset <name>", "only this dataset; repeat for more", collect)
    .option("--with-runs", "also warn of what the latest versions' stored results show")
    .action(lazyAction(async () => (await import("../actions/dataset-check.ts")).checkDatasets));

  dataset
    .command("accept")
    .description("make the edits that dataset check suggests")
    .argument("<finding-id...>")
    .action(lazyAction(async () => (await import("../actions/dataset-check.ts")).acceptFindings));

  dataset
    .command("add")
    .description("add an article to an extractor's dataset")
    .argument("<source>", "a text, Markdown or HTML file, or a URL")
    .requiredOption("--subagent, --dataset <name>", "the dataset to add it to")
    .option("--count, --expected-count <n>", "how many items it holds (default: the number of --item)", parseNumber)
    .option("--item <text>", "an expected item; repeat for each", collect)
    .option("--url <url>", "the URL that identifies it (default: the source)")
    .option("--title <text>", "its title (default: the source's)")
    .option("--replace", "replace the text of an article that is already there")
    .action(lazyAction(async () => (await import("../actions/dataset-add.ts")).addArticle));

  dataset
    .command("remove")
    .description("remove cases from a dataset's files; their history stays")
    .argument("<url-or-id...>")
    .option("--subagent, --dataset <name>", "the dataset to remove them from (default: the only one that has them)")
    .action(lazyAction(async () => (await import("../actions/dataset-remove.ts")).removeCases));

  dataset
    .command("import")
    .description("add or update cases from a CSV or JSON Lines file, or a JSON list")
    .argument("<file>")
    .option("--subagent, --dataset <name>", "the dataset for every row (default: each row's dataset column)")
    .addOption(formatOption(["csv", "jsonl"]))
    .action(lazyAction(async () => (await import("../actions/dataset-transfer.ts")).importCases));

  dataset
    .command("export")
    .description("write cases as CSV or JSON Lines, or a server's assistant dataset as YAML")
    .argument("[file]", "where to write (default: standard output, as CSV)")
    .option("--subagent, --dataset <name>", "a dataset to export; repeat for more (default: all)", collect)
    .addOption(formatOption(["csv", "jsonl", "yaml"]))
    .option("-o, --out <file>", "another way to give the file")
    .option("--only-added", "as YAML, only the cases that were added through the API")
    .hook("preAction", (command) => {
      if (command.args.length === 0 || command.opts().out === undefined) return;
      command.error(
        "error: --out and the file argument both name the file to write; keep one, and name a dataset with --dataset",
      );
    })
    .hook("postAction", async (command) => {
      const path: string | undefined = command.args[0] ?? command.opts().out;
      if (path) (await import("../generated-files.ts")).recordGeneratedFile(command.optsWithGlobals(), path);
    })
    .action(lazyAction(async () => (await import("../actions/dataset-transfer.ts")).exportCases));

  dataset
    .command("prune")
    .description("delete the stored history of cases that have left their dataset")
    .option("--subagent, --dataset <name>", "only this dataset, which may itself have left; repeat for more", collect)
    .option("--yes", "delete without asking")
    .option("--dry-run", "show what would be deleted, and stop")
    .action(lazyAction(async () => (await import("../actions/dataset-prune.ts")).pruneHistory));
}
