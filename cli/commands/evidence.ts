import type { Command } from "commander";
import { collect, lazyAction } from "../options.ts";

export function addEvidenceCommands(program: Command): void {
  const bundle = program.command("bundle").description("export, verify and replay the evidence of one execution");

  bundle
    .command("export")
    .description("write an execution's bundle to a file in this folder; with --json, print it")
    .argument("<execution-id>")
    .option("--slim", "hold each long text once, and no raw copies")
    .option("-o, --out <file>", "write to this file")
    .action(lazyAction(async () => (await import("../actions/bundle-export.ts")).exportBundle));

  bundle
    .command("verify")
    .description("check, offline, that a bundle is unchanged and rebuilds the bytes that were sent")
    .argument("<file>")
    .action(lazyAction(async () => (await import("../actions/bundle-verify.ts")).verify));

  bundle
    .command("replay")
    .description("send a bundle's request again, with this machine's addresses and keys, and show what differs")
    .argument("<file>")
    .option("--provider <name>", "use this provider")
    .option("--model <name>", "use this model")
    .option("--override-prompt <[name=]file>", "use this prompt (repeatable)", collect)
    .action(lazyAction(async () => (await import("../actions/bundle-replay.ts")).replay));
}
