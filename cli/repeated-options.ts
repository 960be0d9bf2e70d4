import type { Command } from "commander";
import { collect } from "./options.ts";

/**
 * Commander keeps the last value of a repeated option. This makes it a usage error in `command` and its subcommands,
 * for every option that takes a value and does not `collect`. Call it after all commands are added.
 */
export function refuseRepeatedOptions(command: Command): void {
  for (const option of command.options) {
    const isSingleValue = (option.required || option.optional) && !option.variadic && option.parseArg !== collect;
    if (!isSingleValue) continue;
    let count = 0;
    command.on(`option:${option.name()}`, () => count++);
    // Raised after parsing, so that a later --json still applies to the error.
    command.hook("preAction", () => {
      if (count > 1) command.error(`error: option '${option.flags}' takes one value and was given ${count}; keep one`);
    });
  }
  for (const subcommand of command.commands) refuseRepeatedOptions(subcommand);
}
