import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { S3 } from "@aws-sdk/client-s3";
import { SQS } from "@aws-sdk/client-sqs";
import { DynamoDBDocument } from "@aws-sdk/lib-dynamodb";
import { onTestFinished } from "vitest";
import { type Emulators, startEmulators } from "../../infra/local/emulators.ts";

export function scratchDirectory() {
  const directory = mkdtempSync(join(tmpdir(), "plumbline-infra-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  return directory;
}

export function clientsOf({ connection }: Pick<Emulators, "connection">) {
  const settings = { ...connection, maxAttempts: 1 };
  return {
    table: DynamoDBDocument.from(new DynamoDB(settings)),
    s3: new S3({ ...settings, forcePathStyle: true }),
    sqs: new SQS(settings),
  };
}

export async function startWithClients(directory = scratchDirectory()) {
  const emulators = await startEmulators(directory);
  onTestFinished(emulators.stop);
  return { ...emulators, ...emulators.env, ...clientsOf(emulators) };
}
