import { once } from "node:events";
import { getCompileCacheDir } from "node:module";
import { extname } from "node:path";
import { MessageChannel, Worker } from "node:worker_threads";
import { BadInputError } from "../../shared/errors.ts";
import type { AwsConnection } from "../../shared/services.ts";
import { BUCKET, DEAD_LETTER_QUEUE, type ResourceEnv, TABLE, WORK_QUEUE } from "../resources.ts";
import { queueUrlOf, REGION } from "./emulator/account.ts";
import { channelTransport } from "./emulator/channel.ts";
import type { StartReport, ThreadData } from "./emulator/thread.ts";

export class DataDirInUseError extends BadInputError {
  override name = "DataDirInUseError";
}

export interface Emulators {
  env: ResourceEnv;
  connection: AwsConnection;
  stop(): Promise<void>;
}

/** Serves DynamoDB, S3 and SQS on a free loopback port, from a thread of their own, with their state in `directory`. */
export async function startEmulators(directory: string): Promise<Emulators> {
  const { port1: near, port2: far } = new MessageChannel();
  const thread = new Worker(new URL(`./emulator/thread${extname(import.meta.url)}`, import.meta.url), {
    workerData: { directory, port: far } satisfies ThreadData,
    transferList: [far],
    execArgv: [],
    // A thread does not inherit the compile cache, and stripping types afresh would double its start-up.
    env: { NODE_COMPILE_CACHE: getCompileCacheDir() ?? "" },
    resourceLimits: { maxYoungGenerationSizeMb: 12 },
  });
  const exited = new Promise<void>((resolve) => thread.once("exit", () => resolve()));
  const [report] = (await once(thread, "message")) as [StartReport];
  if (report.status === "in-use") {
    throw new DataDirInUseError(`${directory} is in use by another process. Stop it, or pass another --data.`);
  }

  const { endpoint } = report;
  return {
    env: {
      TABLE_NAME: TABLE.name,
      BUCKET_NAME: BUCKET.name,
      QUEUE_URL: queueUrlOf(endpoint, WORK_QUEUE.name),
      DEAD_LETTER_QUEUE_URL: queueUrlOf(endpoint, DEAD_LETTER_QUEUE.name),
    },
    connection: {
      region: REGION,
      credentials: { accessKeyId: "local", secretAccessKey: "local" },
      endpoint,
      requestHandler: channelTransport(near),
    },
    stop(): Promise<void> {
      thread.postMessage("stop");
      return exited;
    },
  };
}
