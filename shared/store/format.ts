import { z } from "zod";
import { UnavailableError } from "../errors.ts";

/** Every item and JSON object carries this. Raise it, with a migration here, when a stored shape changes. */
export const STORE_FORMAT = 2;

/** Format 2 only adds optional fields and enum values to an item, so an item of format 1 is read as it is. */
export function assertReadable(format: unknown, what: string): void {
  if (format === 1 || format === STORE_FORMAT) return;
  throw new UnavailableError(`${what} has format ${format}, and this release reads ${STORE_FORMAT}; upgrade Plumbline`);
}

/** Format 1 stored `max_tool_errors: 0` for a case that did not set it. */
const Format1Cases = z.array(
  z
    .looseObject({ max_tool_errors: z.int().optional() })
    .transform(({ max_tool_errors, ...entry }) => (max_tool_errors ? { ...entry, max_tool_errors } : entry)),
);

/** By the first segment of an object's key. */
const FORMAT_1_MIGRATIONS: Record<string, z.ZodType> = {
  datasets: z.looseObject({ cases: Format1Cases }),
  added: Format1Cases,
};

/** The value of the object at `key`, stored in `format`, in the current format. */
export function migrateObject(key: string, format: unknown, value: unknown): unknown {
  assertReadable(format, `The stored object ${key}`);
  const migration = format === 1 ? FORMAT_1_MIGRATIONS[key.slice(0, key.indexOf("/"))] : undefined;
  return migration ? migration.parse(value) : value;
}
