import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

/** The absolute path with symlinks resolved. Trailing segments that do not exist yet are kept as written. */
export function resolveRealPath(path: string): string {
  const absolute = resolve(path);
  return existsSync(absolute) ? realpathSync(absolute) : join(resolveRealPath(dirname(absolute)), basename(absolute));
}
