import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { S3Client } from "@aws-sdk/client-s3";
import { SQSClient } from "@aws-sdk/client-sqs";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { parseInput, UnavailableError } from "./errors.ts";
import type { Environment } from "./providers/environment.ts";
import { Queue } from "./queue/queue.ts";
import type { Scrubber } from "./secrets/scrubber.ts";
import { cacheCharactersOf, Settings } from "./settings.ts";
import { Bucket } from "./store/bucket.ts";
import { ConfiguredSecrets } from "./store/secrets.ts";
import type { Store } from "./store/store.ts";
import { Table } from "./store/table.ts";

export interface Log {
  error(message: string, error: Error): void;
}

/** What every use case is given. It is the same on AWS and on a laptop; only the clients' addresses differ. */
export interface Services extends Store {
  queue: Queue;
  settings: Settings;
  /** Scrubs what it is given. */
  log: Log;
  secrets: ConfiguredSecrets;
  /** The process's variables, with the environment's secret laid over them. */
  environment(): Promise<Environment>;
}

/** What the SDK sends its requests through, in place of its own HTTP client. */
export type Transport = Pick<SQSClient["config"]["requestHandler"], "handle">;

/** Left out on AWS, where the SDK finds its own region, role and addresses. */
export interface AwsConnection {
  region: string;
  credentials: { accessKeyId: string; secretAccessKey: string };
  endpoint: string;
  requestHandler?: Transport;
}

const SECRET_CACHE_MS = 60_000;
/** Each call in flight may be writing at the same moment. */
const MAX_SOCKETS = 64;
const REQUEST_TIMEOUT_MS = 10_000;

export function createServices(env: Environment, log: Log, connection?: AwsConnection): Services {
  const settings = parseInput(Settings, env, "Environment");
  const common = {
    // The emulators check no signature, and making one is a good part of a local call's cost.
    signer: connection && { sign: async <Request>(request: Request) => request },
    maxAttempts: 5,
    cacheMiddleware: true,
    requestHandler: {
      socketTimeout: REQUEST_TIMEOUT_MS,
      httpAgent: { maxSockets: MAX_SOCKETS },
      httpsAgent: { maxSockets: MAX_SOCKETS },
    },
    ...connection,
  };
  const s3 = new S3Client({
    ...common,
    forcePathStyle: Boolean(connection),
    // The signature already covers a body's SHA-256.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
  });
  const readKeys = createKeysReader(settings.SECRET_ARN);
  const getScrubber = (): Promise<Scrubber> => secrets.getScrubber();
  const store: Store = {
    bucket: new Bucket(s3, settings.BUCKET_NAME, cacheCharactersOf(settings), getScrubber),
    table: new Table(new DynamoDBClient(common), settings.TABLE_NAME, getScrubber),
  };
  const secrets = new ConfiguredSecrets(store, env, () => readKeys("scrubbing"));
  return {
    ...store,
    settings,
    secrets,
    log: { error: (message, error) => log.error(secrets.latest.scrub(message), secrets.latest.scrubError(error)) },
    queue: new Queue(new SQSClient(common), settings.QUEUE_URL),
    async environment() {
      return settings.SECRET_ARN ? { ...env, ...(await readKeys("calls")) } : env;
    },
  };
}

/** Scrubbing reads into an entry of its own, so that viewing a result never delays a new key's first use. */
function createKeysReader(arn: string | undefined): (purpose: "calls" | "scrubbing") => Promise<Environment> {
  if (!arn) return async () => ({});
  const cache = new LRUCache<string, Environment>({ max: 2, ttl: SECRET_CACHE_MS, fetchMethod: () => readSecret(arn) });
  return async (purpose) => cache.get("calls") ?? cache.forceFetch(purpose);
}

async function readSecret(arn: string): Promise<Environment> {
  const { GetSecretValueCommand, SecretsManagerClient } = await import("@aws-sdk/client-secrets-manager");
  const { SecretString = "{}" } = await new SecretsManagerClient().send(new GetSecretValueCommand({ SecretId: arn }));
  try {
    return z.record(z.string(), z.string()).parse(JSON.parse(SecretString));
  } catch {
    // The parser's own message would quote the secret.
    throw new UnavailableError('The KeysSecret secret is not a JSON object of strings; write it as {"NAME": "value"}');
  }
}
