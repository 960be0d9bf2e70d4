import { Command, CommanderError } from "commander";
import manifest from "../package.json" with { type: "json" };
import { addAccessCommands } from "./commands/access.ts";
import { addCatalogCommands } from "./commands/catalog.ts";
import { addDatasetCommands } from "./commands/dataset.ts";
import { addEvidenceCommands } from "./commands/evidence.ts";
import { addInitCommand } from "./commands/init.ts";
import { addRunCommands } from "./commands/runs.ts";
import { addVerdictCommands } from "./commands/verdicts.ts";
import { ExitCode } from "./exit-code.ts";
import { DEFAULT_CONFIG_DIR } from "./options.ts";
import { refuseRepeatedOptions } from "./repeated-options.ts";

const program = new Command("plumbline")
  .description("Tells you whether a change to an agent made it better or worse.")
  .option("--config <dir>", "the config folder", DEFAULT_CONFIG_DIR)
  .option("--data <dir>", "the folder of the baseline and the embedded stack's state", "./data")
  .option("--server <url>", "a running Plumbline to use in place of the embedded stack")
  .option("--json", "print one JSON document")
  .version(manifest.version)
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

addInitCommand(program);
addRunCommands(program);
addVerdictCommands(program);
addEvidenceCommands(program);
addDatasetCommands(program);
addCatalogCommands(program);
addAccessCommands(program);
refuseRepeatedOptions(program);

async function reportFailure(error: unknown): Promise<ExitCode> {
  if (error instanceof CommanderError && error.exitCode === 0) return ExitCode.done;
  const { BadInputError, messageOf, UnavailableError } = await import("../shared/errors.ts");
  const { notify, printFailure } = await import("./output.ts");
  if (error instanceof BadInputError || error instanceof UnavailableError) notify(`error: ${error.message}`);
  else if (!(error instanceof CommanderError)) console.error(error);
  const showedHelp = error instanceof CommanderError && error.code === "commander.help";
  printFailure(program.opts(), showedHelp ? "name a command" : messageOf(error).replace(/^error: /, ""));
  // Node's own exit code for a crash is 1, which a CI job would read as a failed gate.
  return error instanceof BadInputError || error instanceof CommanderError
    ? ExitCode.badInput
    : ExitCode.executionFailed;
}

// A reader such as `head` may leave early, which must not change the exit code.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = await reportFailure(error);
}

// Calls that a stopped stack left in flight must not keep the process alive; their output is flushed first.
process.stdout.write("", () => process.stderr.write("", () => process.exit()));
