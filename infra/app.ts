import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { App, Validations } from "aws-cdk-lib";
import { AwsSolutionsChecks } from "cdk-nag";
import cdkSettings from "../cdk.json" with { type: "json" };
import { BadInputError } from "../shared/errors.ts";
import { buildHandlers } from "./build/handlers.ts";
import { readEnvironments } from "./environment.ts";
import { builtConsoleDir, ensureConsoleBuilt } from "./local/console-build.ts";
import { PlumblineStack } from "./stack.ts";

// `npm run synth` runs this file without the cdk command, which would look up an account and supply these two.
const app = new App({ context: cdkSettings.context, outdir: process.env.CDK_OUTDIR ?? "cdk.out", autoSynth: false });
Validations.of(app).addPlugins(new AwsSolutionsChecks(app));

const configDir: string = app.node.tryGetContext("config") ?? "config";
const dataDir: string = app.node.tryGetContext("data") ?? "data";

try {
  const environments = readEnvironments(configDir, app.node.tryGetContext("env"));
  await using handlers = await mkdtempDisposable(join(tmpdir(), "plumbline-handlers-"));
  await Promise.all([buildHandlers(handlers.path), ensureConsoleBuilt()]);
  const builds = { handlers: handlers.path, console: builtConsoleDir() };
  for (const [name, environment] of environments) {
    new PlumblineStack(app, `plumbline-${name}`, { environment, configDir, dataDir, builds });
  }
  const { stacks, directory } = app.synth();
  console.error(`Wrote ${stacks.map((stack) => stack.stackName).join(" and ")} to ${directory}`);
} catch (error) {
  if (!(error instanceof BadInputError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
