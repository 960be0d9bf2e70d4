import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { App, Validations } from "aws-cdk-lib";
import { Template } from "aws-cdk-lib/assertions";
import { AwsSolutionsChecks } from "cdk-nag";
import cdkSettings from "../../cdk.json" with { type: "json" };
import { HANDLER_NAMES } from "../../infra/builds.ts";
import { Environment, PlumblineStack } from "../../infra/index.ts";

export const cognito = { type: "cognito", admin_email: "lead@example.com" };

let scratch: string | undefined;
// Test files share this module, so the directory lasts as long as their process.
process.once("exit", () => scratch && rmSync(scratch, { recursive: true }));

function scratchPath(name: string) {
  scratch ??= mkdtempSync(join(tmpdir(), "plumbline-synth-"));
  return mkdtempSync(join(scratch, name));
}

function standInBuilds() {
  const folder = scratchPath("builds");
  for (const name of HANDLER_NAMES) mkdirSync(join(folder, name));
  return { handlers: folder, console: folder };
}

/** Throws on any finding of cdk-nag or of CDK's own template validation. Handlers are not bundled. */
export function synthesise(settings: object, amend = (_stack: PlumblineStack) => {}, props = {}) {
  const app = new App({ outdir: scratchPath("out"), context: cdkSettings.context });
  Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
  const stack = new PlumblineStack(app, "plumbline-test", {
    environment: Environment.parse(settings),
    configDir: "config",
    builds: standInBuilds(),
    ...props,
  });
  amend(stack);
  return Template.fromStack(stack);
}

export function propertiesOf(template: Template, type: string) {
  return Object.values(template.findResources(type)).map((resource) => resource.Properties);
}

export function handlersOf(template: Template) {
  const ours = propertiesOf(template, "AWS::Lambda::Function").filter((each) => /^Plumbline /.test(each.Description));
  return Object.fromEntries(ours.map((handler) => [handler.Description.split(" ")[1], handler]));
}

export function statementsOf(template: Template, handlerName: string) {
  const [role] = handlersOf(template)[handlerName].Role["Fn::GetAtt"];
  return propertiesOf(template, "AWS::IAM::Policy")
    .filter((policy) => policy.Roles[0].Ref === role)
    .flatMap((policy) => policy.PolicyDocument.Statement)
    .map(({ Action, Resource }) => ({ actions: [Action].flat(), resources: [Resource].flat() }));
}
