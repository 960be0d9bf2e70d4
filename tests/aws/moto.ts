import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { AwsClient } from "aws4fetch";
import { zipSync } from "fflate";
import { vi } from "vitest";
import { listenOnLoopback } from "../../infra/local/listener.ts";
import { ACCOUNT, REGION } from "./calls.ts";
import type { Statement } from "./permissions.ts";
import { templateForMoto } from "./template.ts";

/** Every program that these proofs start gets this, and nothing else of the shell's. */
export function offlineEnv(endpoint: string, accessKeyId: string, home: string) {
  return {
    PATH: process.env.PATH,
    HOME: home,
    AWS_REGION: REGION,
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: "dummy",
    AWS_ENDPOINT_URL: endpoint,
    AWS_EC2_METADATA_DISABLED: "true",
  };
}

/** moto, a second implementation of AWS that shares no code with the embedded stack. */
export async function startMoto(home: string) {
  const { url, close } = await listenOnLoopback(0);
  await close();
  const server = spawn(process.env.MOTO_SERVER ?? "moto_server", ["-H", "127.0.0.1", "-p", new URL(url).port], {
    env: offlineEnv(url, "moto", home),
    stdio: "ignore",
  });
  await once(server, "spawn").catch(() => {
    throw new Error("Install moto, and put moto_server on the path or name it in MOTO_SERVER");
  });
  const isUp = () => fetch(`${url}/moto-api/`).then(Boolean, () => false);
  await vi.waitUntil(isUp, { timeout: 120_000, interval: 200 });

  const signer = new AwsClient({ accessKeyId: "deployer", secretAccessKey: "dummy", region: REGION, retries: 0 });
  async function send(service: string, path: string, init: RequestInit = {}) {
    const response = await signer.fetch(`${url}${path}`, { ...init, aws: { service } });
    const text = await response.text();
    if (!response.ok) throw new Error(`${service} ${path}: HTTP ${response.status} ${text.slice(0, 2000)}`);
    return text;
  }
  return {
    url,
    send,
    query: (service: string, fields: Record<string, string>) =>
      send(service, "/", {
        headers: { "content-type": "application/x-www-form-urlencoded" },
        body: String(new URLSearchParams(fields)),
      }),
    json: async (service: string, target: string, input: object) =>
      JSON.parse(
        await send(service, "/", {
          headers: { "content-type": "application/x-amz-json-1.1", "x-amz-target": target },
          body: JSON.stringify(input),
        }),
      ),
    stop: async () => void (server.kill() && (await once(server, "exit"))),
  };
}
export type Moto = Awaited<ReturnType<typeof startMoto>>;

function tagsIn(xml: string, tag: string) {
  return [...xml.matchAll(new RegExp(`<${tag}>([^<]*)</${tag}>`, "g"))].map(([, text]) => text);
}

function zip(folder: string) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map(({ parentPath, name }) => join(parentPath, name));
  return zipSync(Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path)])), { level: 0 });
}

/** What `cdk bootstrap` and the upload step of `cdk deploy` do. */
async function uploadAssets(moto: Moto, outdir: string, stack: string) {
  const bucket = `cdk-hnb659fds-assets-${ACCOUNT}-${REGION}`;
  await moto.send("s3", `/${bucket}`, { method: "PUT" });
  await moto.json("ssm", "AmazonSSM.PutParameter", {
    Name: "/cdk-bootstrap/hnb659fds/version",
    Value: "30",
    Type: "String",
  });
  const { files } = JSON.parse(readFileSync(join(outdir, `${stack}.assets.json`), "utf8"));
  for (const { source, destinations } of Object.values(files)) {
    const path = join(outdir, source.path);
    const body = source.packaging === "zip" ? zip(path) : readFileSync(path);
    await moto.send("s3", `/${bucket}/${Object.values(destinations)[0].objectKey}`, { method: "PUT", body });
  }
}

async function statementsOfRole(moto: Moto, arn: string): Promise<Statement[]> {
  const RoleName = String(arn.split("/").at(-1));
  const names = tagsIn(await moto.query("iam", { Action: "ListRolePolicies", RoleName }), "member");
  const policies = names.map(async (PolicyName) => {
    const xml = await moto.query("iam", { Action: "GetRolePolicy", RoleName, PolicyName });
    return JSON.parse(decodeURIComponent(tagsIn(xml, "PolicyDocument")[0])).Statement;
  });
  return (await Promise.all(policies)).flat();
}

/** Creates the stack, and reads back what moto made of it. */
export async function deploy(moto: Moto, outdir: string, StackName: string) {
  await uploadAssets(moto, outdir, StackName);
  const template = JSON.parse(readFileSync(join(outdir, `${StackName}.template.json`), "utf8"));
  const { ARN } = await moto.json("secretsmanager", "secretsmanager.CreateSecret", {
    Name: "keys",
    SecretString: "{}",
  });
  const TemplateBody = templateForMoto(template, ARN);
  await moto.query("cloudformation", { Action: "CreateStack", StackName, TemplateBody });
  const described = await moto.query("cloudformation", { Action: "DescribeStacks", StackName });
  const values = tagsIn(described, "OutputValue");

  const handlers = {};
  const resources = Object.values(template.Resources);
  for (const made of JSON.parse(await moto.send("lambda", "/2015-03-31/functions")).Functions) {
    const name = /^Plumbline (\w+)$/.exec(made.Description)?.[1];
    if (!name) continue;
    const { Code } = resources.find(({ Properties }) => Properties?.Description === made.Description).Properties;
    handlers[name] = {
      folder: join(outdir, `asset.${Code.S3Key.replace(".zip", "")}`),
      entry: made.Handler,
      variables: made.Environment.Variables,
      statements: await statementsOfRole(moto, made.Role),
    };
  }
  const outputs = Object.fromEntries(tagsIn(described, "OutputKey").map((key, index) => [key, values[index]]));
  return { status: tagsIn(described, "StackStatus")[0], outputs, handlers, resources };
}
