import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished } from "vitest";
import type { Services } from "../../shared/services.ts";

const RUNTIME = `
  const { handler } = await import(process.argv[1]);
  process.on("message", async ({ id, event }) => process.send({ id, result: await handler(event, {}) }));
  process.send("ready");
`;

async function eventOf(request: Request) {
  const { pathname, search } = new URL(request.url);
  const domainName = "abc123.execute-api.test";
  return {
    version: "2.0",
    routeKey: "ANY /mcp",
    rawPath: pathname,
    rawQueryString: search.slice(1),
    headers: { ...Object.fromEntries(request.headers), host: domainName },
    requestContext: { domainName, stage: "$default", http: { method: request.method, path: pathname } },
    body: (await request.text()) || undefined,
    isBase64Encoded: false,
  };
}

/** Runs a built handler in its own process, on a stack's emulators. Gives a `fetch` that plays API Gateway. */
export async function startLambda(folder: string, { settings, bucket }: Services, variables: Record<string, string>) {
  const { hostname, port } = await bucket.client.config.endpoint();
  const { TABLE_NAME, BUCKET_NAME, QUEUE_URL, DEAD_LETTER_QUEUE_URL } = settings;
  const env = {
    ...{ TABLE_NAME, BUCKET_NAME, QUEUE_URL, DEAD_LETTER_QUEUE_URL },
    AWS_ENDPOINT_URL: `http://${hostname}:${port}`,
    AWS_REGION: "us-east-1",
    AWS_ACCESS_KEY_ID: "local",
    AWS_SECRET_ACCESS_KEY: "local",
    AWS_EC2_METADATA_DISABLED: "true",
    ...variables,
  };
  const entry = pathToFileURL(join(folder, "dist/index.mjs")).href;
  const child = spawn(process.execPath, ["--input-type=module", "-e", RUNTIME, entry], {
    env,
    cwd: folder,
    stdio: ["ignore", "inherit", "inherit", "ipc"],
  });
  onTestFinished(() => void child.kill());
  await once(child, "message");
  child.on("message", ({ id, result }) => child.emit(`result ${id}`, result));

  let sent = 0;
  return async (input, init) => {
    const id = sent++;
    child.send({ id, event: await eventOf(new Request(input, init)) });
    const [{ statusCode, headers, body, isBase64Encoded }] = await once(child, `result ${id}`);
    expect(isBase64Encoded).toBe(false);
    return new Response(body || null, { status: statusCode, headers });
  };
}
