import type { Command } from "commander";
import { lazyAction } from "../options.ts";

export function addInitCommand(program: Command): void {
  program
    .command("init")
    .description("write a small starter config, overwriting nothing")
    .action(lazyAction(async () => (await import("../actions/init.ts")).init));
}
