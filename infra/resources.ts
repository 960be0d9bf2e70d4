// The stored resources, defined once for the CDK app and for the embedded stack.

export const TABLE = { name: "plumbline", partitionKey: "pk", sortKey: "sk", ttlAttribute: "expires_at" } as const;

export const BUCKET = { name: "plumbline" } as const;

export const WORKER_TIMEOUT_SECONDS = 900;

/** The most messages that one worker invocation receives. */
export const WORKER_BATCH_SIZE = 10;

/** Six worker timeouts, as AWS advises. Work that a dead worker held comes back sooner, through the sweep. */
const visibilitySeconds = 6 * WORKER_TIMEOUT_SECONDS;

export const WORK_QUEUE = { name: "plumbline-work", visibilitySeconds, maxReceiveCount: 5 } as const;

export const DEAD_LETTER_QUEUE = { name: "plumbline-dead-letters", visibilitySeconds } as const;

/** The variables that tell a handler where those resources are. */
export type ResourceEnv = Record<"TABLE_NAME" | "BUCKET_NAME" | "QUEUE_URL" | "DEAD_LETTER_QUEUE_URL", string>;
