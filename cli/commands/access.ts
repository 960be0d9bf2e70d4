import type { Command } from "commander";
import { lazyAction, parseNumber } from "../options.ts";

export function addAccessCommands(program: Command): void {
  program
    .command("login")
    .description("sign in to the deployment that --server names")
    .option("--no-browser", "print the address, and start no browser")
    .action(lazyAction(async () => (await import("../actions/login.ts")).login));

  program
    .command("logout")
    .description("end and forget the session with --server")
    .action(lazyAction(async () => (await import("../actions/login.ts")).logout));

  program
    .command("whoami")
    .description("print who the server takes you for, and your role")
    .action(lazyAction(async () => (await import("../actions/login.ts")).whoami));

  const token = program.command("token").description("manage a deployment's API tokens, for CI and MCP clients");

  token
    .command("create")
    .description("make a token, and print it once")
    .argument("<name>", "what it is for")
    .option("--role <role>", "viewer (the default), operator or admin")
    .option("--audience <audience>", "api (the default) or mcp")
    .option("--days <n>", "how long it lasts, up to 365 (default: 30)", parseNumber)
    .action(lazyAction(async () => (await import("../actions/token.ts")).create));

  token
    .command("list")
    .description("list the tokens")
    .action(lazyAction(async () => (await import("../actions/token.ts")).list));

  token
    .command("revoke")
    .description("stop a token from working, at once")
    .argument("<id>")
    .action(lazyAction(async () => (await import("../actions/token.ts")).revoke));
}
