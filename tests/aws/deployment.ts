import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { pollQueue } from "../../infra/local/queue-poller.ts";
import { PACKAGE_ROOT } from "../../shared/package-root.ts";
import { startLoopbackIssuer } from "../support/loopback-issuer.ts";
import { REGION, startRecorder } from "./calls.ts";
import { type Lambda, startGateway, startLambda } from "./lambda.ts";
import { deploy, offlineEnv, startMoto } from "./moto.ts";

const QUIET_CDK = { CDK_DISABLE_CLI_TELEMETRY: "true", CDK_DISABLE_VERSION_CHECK: "true" };

/** The SDK sends to a queue's own address, and moto gives it one at amazonaws.com. */
function onLoopback(variables: Record<string, string>, origin: string) {
  const moved = (name: string) => [name, `${origin}${new URL(variables[name]).pathname}`];
  return { ...variables, ...Object.fromEntries(["QUEUE_URL", "DEAD_LETTER_QUEUE_URL"].map(moved)) };
}

/** Synthesises `prod` with the cdk command, deploys it to moto, and starts the bundles from its output. */
export async function startDeployment(cleanup: AsyncDisposableStack, scratch: string, folders: string[]) {
  const moto = cleanup.adopt(await startMoto(scratch), (each) => each.stop());
  const outdir = join(scratch, "cdk.out");
  await promisify(execFile)("node_modules/.bin/cdk", ["synth", "-c", "env=prod", ...folders, "-q", "-o", outdir], {
    cwd: PACKAGE_ROOT,
    env: { ...offlineEnv(moto.url, "deployer", scratch), ...QUIET_CDK },
  });
  const stack = await deploy(moto, outdir, "plumbline-prod");

  const recorder = cleanup.adopt(await startRecorder(moto.url), (each) => each.close());
  const issuer = cleanup.adopt(await startLoopbackIssuer(), (each) => each.close());
  const lambdas: Record<string, Lambda> = {};
  const lambdaFor = (path: string) => lambdas[path.startsWith("/api/") ? "api" : "mcp"];
  const gateway = cleanup.adopt(await startGateway(lambdaFor), (each) => each.close());
  // These stand in for Cognito and CloudFront.
  const standIns = { AUTH_ISSUER: issuer.url, PUBLIC_URL: gateway.url };

  for (const [name, handler] of Object.entries(stack.handlers)) {
    const variables = Object.entries(onLoopback(handler.variables, recorder.url));
    const env = Object.fromEntries(variables.map(([key, value]) => [key, standIns[key] ?? value]));
    const lambda = startLambda(handler, { ...offlineEnv(recorder.url, name, scratch), ...env });
    lambdas[name] = cleanup.adopt(lambda, (each) => void each.stop());
  }

  const faults: unknown[] = [];
  const { QUEUE_URL, DEAD_LETTER_QUEUE_URL } = onLoopback(stack.handlers.worker.variables, moto.url);
  const credentials = { accessKeyId: "trigger", secretAccessKey: "dummy" };
  const connection = { region: REGION, credentials, endpoint: moto.url };
  for (const queueUrl of [QUEUE_URL, DEAD_LETTER_QUEUE_URL]) {
    const onError = (error: unknown) => faults.push(error);
    cleanup.adopt(pollQueue({ connection, queueUrl, handler: lambdas.worker.invoke, onError }), (each) => each.stop());
  }
  return { ...stack, moto, issuer, lambdas, faults, url: gateway.url, calls: recorder.calls };
}
