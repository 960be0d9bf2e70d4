import type { Command } from "commander";
import { lazyAction, parseNumber } from "../options.ts";

export function addCatalogCommands(program: Command): void {
  const config = program
    .command("config")
    .description("keep the config folder and a server in step, and import presets");

  config
    .command("push")
    .description("publish the config folder and the baseline")
    .action(lazyAction(async () => (await import("../actions/config-push.ts")).push));

  config
    .command("pull")
    .description("write the active agents and the edited prices into the config folder")
    .option("--force", "overwrite local edits that conflict with the server's")
    .action(lazyAction(async () => (await import("../actions/config-versions.ts")).pull));

  config
    .command("versions")
    .description("list the latest config versions, and any drift from the config folder")
    .option("--before <version>", "list older ones than this", parseNumber)
    .action(lazyAction(async () => (await import("../actions/config-versions.ts")).list));

  config
    .command("activate")
    .description("make a version the one that launches start from")
    .argument("<version>")
    .action(lazyAction(async () => (await import("../actions/config-versions.ts")).activate));

  config
    .command("import")
    .description("store a workflow preset's extraction agents as a version, without activating it")
    .argument("<file>")
    .action(lazyAction(async () => (await import("../actions/config-versions.ts")).importPreset));
}
