import { spawn } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { paginateQuery } from "@aws-sdk/lib-dynamodb";
import * as fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { DataDirInUseError, startEmulators } from "../../infra/local/emulators.ts";
import { BUCKET, TABLE } from "../../infra/resources.ts";
import { clientsOf, scratchDirectory, startWithClients } from "./clients.ts";

const TableName = TABLE.name;
const Bucket = BUCKET.name;

async function winnersOf(race: (index: number) => Promise<unknown>) {
  const outcomes = await Promise.allSettled(Array.from({ length: 20 }, (_, index) => race(index)));
  const refusals = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? [outcome.reason.name] : []));
  return { winners: outcomes.length - refusals.length, refusals: [...new Set(refusals)] };
}

describe("the table", () => {
  it("lets one of many racing conditional writes win, and loses no atomic add", async () => {
    const { table } = await startWithClients();
    const Key = { pk: "a", sk: "a" };
    const puts = await winnersOf(() =>
      table.put({ TableName, Item: Key, ConditionExpression: "attribute_not_exists(pk)" }),
    );
    await winnersOf(() =>
      table.update({ TableName, Key, UpdateExpression: "ADD n :one", ExpressionAttributeValues: { ":one": 1 } }),
    );

    expect(puts).toEqual({ winners: 1, refusals: ["ConditionalCheckFailedException"] });
    expect((await table.get({ TableName, Key })).Item?.n).toBe(20);
  });

  it("pages through any range of a partition, in either direction", async () => {
    const { table } = await startWithClients();
    const keys = Array.from({ length: 250 }, (_, index) => `k${index}`).sort();
    for (const pk of ["run", "run2"]) {
      for (let start = 0; start < keys.length; start += 25) {
        const puts = keys.slice(start, start + 25).map((sk) => ({ PutRequest: { Item: { pk, sk } } }));
        await table.batchWrite({ RequestItems: { [TableName]: puts } });
      }
    }
    const conditions: Record<string, (key: string, bound: string) => boolean> = {
      "sk < :bound": (key, bound) => key < bound,
      "sk <= :bound": (key, bound) => key <= bound,
      "sk > :bound": (key, bound) => key > bound,
      "sk >= :bound": (key, bound) => key >= bound,
      "sk = :bound": (key, bound) => key === bound,
      "begins_with(sk, :bound)": (key, bound) => key.startsWith(bound),
    };
    const inputs = [
      fc.constantFrom(...Object.entries(conditions)),
      fc.constantFrom("k", ...keys),
      fc.boolean(),
      fc.constantFrom(undefined, 30, 99, 100, 150),
    ] as const;

    await fc.assert(
      fc.asyncProperty(...inputs, async ([condition, holds], bound, forward, pageSize) => {
        const query = {
          TableName,
          KeyConditionExpression: `pk = :pk AND ${condition}`,
          ExpressionAttributeValues: { ":pk": "run", ":bound": bound },
          ScanIndexForward: forward,
        };
        const pages = await Array.fromAsync(paginateQuery({ client: table, pageSize }, query));
        const expected = keys.filter((key) => holds(key, bound));
        expect(pages.flatMap((page) => page.Items?.map((item) => item.sk))).toEqual(
          forward ? expected : expected.reverse(),
        );
      }),
      { numRuns: 80 },
    );
  });

  it("keeps DynamoDB's limits on an item and on a page", async () => {
    const { table } = await startWithClients();
    const put = (sk: string, size: number) => table.put({ TableName, Item: { pk: "a", sk, text: "x".repeat(size) } });
    for (const sk of "abcde") await put(sk, 390_000);

    await expect(put("f", 410_000)).rejects.toThrow(/size/);
    expect(await table.scan({ TableName })).toMatchObject({ Count: 3, LastEvaluatedKey: { sk: "c" } });
    await expect(table.scan({ TableName: "other" })).rejects.toMatchObject({ name: "ResourceNotFoundException" });
  });

  it("drops expired items at the next start", async () => {
    const directory = scratchDirectory();
    const first = await startWithClients(directory);
    await first.table.put({ TableName, Item: { pk: "a", sk: "expired", expires_at: Date.now() / 1000 - 60 } });
    await first.table.put({ TableName, Item: { pk: "a", sk: "live", expires_at: Date.now() / 1000 + 600 } });
    await first.stop();

    const { table } = await startWithClients(directory);
    expect((await table.scan({ TableName })).Items).toMatchObject([{ sk: "live" }]);
  });
});

describe("the bucket", () => {
  it.each([
    ["bundles/1/a b+c%?é.json", "text"],
    ["empty", ""],
    ["large", "x".repeat(12_000_000)],
  ])("stores, describes and deletes %s", async (Key, Body) => {
    const { s3 } = await startWithClients();
    await s3.putObject({ Bucket, Key, Body, ContentType: "text/plain" });

    expect(await (await s3.getObject({ Bucket, Key })).Body?.transformToString()).toBe(Body);
    expect(await s3.headObject({ Bucket, Key })).toMatchObject({
      ContentLength: Body.length,
      ContentType: "text/plain",
    });
    await s3.deleteObject({ Bucket, Key });
    await expect(s3.getObject({ Bucket, Key })).rejects.toMatchObject({ name: "NoSuchKey" });
    await expect(s3.headObject({ Bucket, Key })).rejects.toMatchObject({ name: "NotFound" });
  });

  it("lets one of many racing If-None-Match writes win", async () => {
    const { s3 } = await startWithClients();
    const puts = await winnersOf((index) => s3.putObject({ Bucket, Key: "a", Body: `${index}`, IfNoneMatch: "*" }));
    expect(puts).toEqual({ winners: 1, refusals: ["PreconditionFailed"] });
  });

  it("joins a multipart upload", async () => {
    const { s3 } = await startWithClients();
    const object = { Bucket, Key: "exports/a.zip" };
    const { UploadId } = await s3.createMultipartUpload(object);
    const Parts = [];
    for (const [index, Body] of ["a".repeat(5 * 2 ** 20), "end"].entries()) {
      const { ETag } = await s3.uploadPart({ ...object, UploadId, PartNumber: index + 1, Body });
      Parts.push({ ETag, PartNumber: index + 1 });
    }
    await s3.completeMultipartUpload({ ...object, UploadId, MultipartUpload: { Parts } });

    expect(await (await s3.getObject({ ...object, Range: "bytes=-4" })).Body?.transformToString()).toBe("aend");
  });
});

describe("the queue", () => {
  it("refuses a delay that SQS would refuse", async () => {
    const { sqs, QUEUE_URL: QueueUrl } = await startWithClients();
    const late = { MessageBody: "late", DelaySeconds: 901 };

    await expect(sqs.sendMessage({ QueueUrl, ...late })).rejects.toThrow(/DelaySeconds/);
    await expect(sqs.sendMessageBatch({ QueueUrl, Entries: [{ Id: "a", ...late }] })).rejects.toThrow(/DelaySeconds/);
    await expect(sqs.sendMessage({ QueueUrl, ...late, DelaySeconds: 900 })).resolves.toHaveProperty("MessageId");
  });
});

describe("the emulators", () => {
  it.each([{ origin: "https://example.com" }, { host: "example.com" }])("refuse a request with %o", async (headers) => {
    const { connection, s3 } = await startWithClients();
    await s3.putObject({ Bucket, Key: "a", Body: "a" });
    const [response] = await once(get(`${connection.endpoint}/${Bucket}/a`, { headers }), "response");
    expect(response.resume().statusCode).toBe(403);
  });

  it("refuse a directory that this process already holds", async () => {
    const directory = scratchDirectory();
    await startWithClients(directory);
    await expect(startEmulators(directory)).rejects.toThrow(DataDirInUseError);
  });

  it("hold their directory until killed, then come back with everything that they acknowledged", async () => {
    const directory = scratchDirectory();
    const script = `import { startEmulators } from ${JSON.stringify(new URL("../../infra/local/emulators.ts", import.meta.url))};
      console.log(JSON.stringify(await startEmulators(process.argv[1])));`;
    const child = spawn(process.execPath, ["--input-type=module", "-e", script, directory]);
    onTestFinished(() => void child.kill("SIGKILL"));
    const started = JSON.parse(String(await once(child.stdout, "data")));
    const before = clientsOf(started);
    const QueueUrl = started.env.QUEUE_URL;
    await before.table.put({ TableName, Item: { pk: "a", sk: "b" } });
    await before.s3.putObject({ Bucket, Key: "a/b", Body: "kept" });
    for (const MessageBody of ["deleted", "in flight"]) await before.sqs.sendMessage({ QueueUrl, MessageBody });
    await before.sqs.sendMessage({ QueueUrl, MessageBody: "delayed", DelaySeconds: 900 });
    const { Messages } = await before.sqs.receiveMessage({ QueueUrl, MaxNumberOfMessages: 10 });
    await before.sqs.deleteMessage({ QueueUrl, ReceiptHandle: Messages?.[0]?.ReceiptHandle });

    await expect(startEmulators(directory)).rejects.toThrow(DataDirInUseError);
    child.kill("SIGKILL");
    await once(child, "exit");

    const { table, s3, sqs, QUEUE_URL } = await startWithClients(directory);
    expect((await table.scan({ TableName })).Items).toEqual([{ pk: "a", sk: "b" }]);
    expect(await (await s3.getObject({ Bucket, Key: "a/b" })).Body?.transformToString()).toBe("kept");
    const visible = await sqs.receiveMessage({ QueueUrl: QUEUE_URL, MaxNumberOfMessages: 10 });
    expect(visible.Messages).toMatchObject([{ Body: "in flight" }]);
    const { Attributes } = await sqs.getQueueAttributes({ QueueUrl: QUEUE_URL, AttributeNames: ["All"] });
    expect(Attributes?.ApproximateNumberOfMessagesDelayed).toBe("1");
  });
});
