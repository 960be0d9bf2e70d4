import { z } from "zod";
import { parseJson } from "./extraction/json.ts";
import { Limits } from "./models/settings.ts";

/** CI passes a variable that it does not have as an empty one. */
function orDefault<Schema extends z.ZodType>(schema: Schema): z.ZodPreprocess<Schema> {
  return z.preprocess((value) => (value === "" ? undefined : value), schema);
}

const count = (fallback: number) => z.coerce.number("set it to a number").int().positive().default(fallback);

/** The environment variables that the handlers read. */
export const Settings = z.object({
  TABLE_NAME: z.string(),
  BUCKET_NAME: z.string(),
  QUEUE_URL: z.string(),
  DEAD_LETTER_QUEUE_URL: z.string(),
  SECRET_ARN: orDefault(z.string().optional()),
  NIGHTLY_TOPIC_ARN: orDefault(z.string().optional()),
  PUBLIC_URL: orDefault(z.string().optional()),
  MAX_EVAL_EXECUTIONS_PER_LAUNCH: orDefault(count(100)),
  /** How long a call that fails on the network or with a 5xx is retried. A throttled one gets five times as long. */
  RETRY_DEADLINE_SECONDS: orDefault(count(60)),
  /** By provider. These win over `providers.yaml`, since each environment has its own key and tier. */
  PROVIDER_LIMITS: z.preprocess((json) => (json ? parseJson(String(json)) : {}), z.record(z.string(), Limits)),
  /** The revision of HTTP targets, for launches that name none. */
  TARGET_REVISION: orDefault(z.string().default("unknown")),
  /** Lambda sets this, in MB. Caches are sized by it. */
  AWS_LAMBDA_FUNCTION_MEMORY_SIZE: orDefault(count(1200)),
});
export type Settings = z.infer<typeof Settings>;

/** At two bytes a character, about 6% of memory. Node and its garbage take most of a 256 MB worker. */
export function cacheCharactersOf(settings: Settings): number {
  return settings.AWS_LAMBDA_FUNCTION_MEMORY_SIZE * 30_000;
}
