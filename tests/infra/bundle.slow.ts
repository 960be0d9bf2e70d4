import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { expect, it } from "vitest";
import { buildHandler } from "../../infra/build/handlers.ts";
import type { HandlerName } from "../../infra/builds.ts";
import { scratchDirectory } from "./clients.ts";
import { cognito, handlersOf, synthesise } from "./synth.ts";

const handlers = handlersOf(synthesise({ sign_in: cognito }));

it.each(Object.keys(handlers))("bundles %s so that it loads with no node_modules beside it", async (name) => {
  const cwd = scratchDirectory();
  await buildHandler(name as HandlerName, cwd);
  const declared = Object.entries(handlers[name].Environment.Variables);
  // CloudFormation fills in the values that are not yet text.
  const variables = declared.map(([key, value]) => [key, typeof value === "string" ? value : "http://127.0.0.1"]);
  const env = { ...Object.fromEntries(variables), AWS_REGION: "us-east-1", AWS_EC2_METADATA_DISABLED: "true" };
  const script = 'console.log(typeof (await import("./dist/index.mjs")).handler)';

  expect(String(execFileSync(process.execPath, ["--input-type=module", "-e", script], { cwd, env }))).toBe(
    "function\n",
  );
  expect(readdirSync(`${cwd}/dist`).length, "lazy chunks beside index.mjs").toBeGreaterThan(1);
});
